// `wmma`, whose fragments repeat the tiles of `mma`.
#include "engine/lift/address.h"
#include "engine/lift/collective.h"
#include "engine/lift/families.h"
#include "engine/lift/matrix.h"

namespace heddle::lift {
namespace {

using abi::Matrix;
using abi::MatrixProduct;

/// Where a lane's part of a matrix lies, for `wmma.load` and `wmma.store`.
class Fragment {
 public:
  Fragment(Lifter& lifter, const Instruction& inst, size_t addressIndex)
      : matrix_(static_cast<Matrix>(inst.require({"a", "b", "c", "d"}))),
        isRowMajor_(inst.require({"row", "col"}) == 0),
        product_(productOf(inst, takeShape(inst), {inst.type(), inst.type(), inst.type(), inst.type()})),
        base_(readAddress(lifter, inst.operand(addressIndex), takeSpace(lifter, inst))),
        lane_(lifter.lane()) {
    if (registers() == 0) fail("its shape and its type do not fit each other");
    const uint32_t rows = matrix_ == Matrix::B ? product_.k() : product_.m;
    const uint32_t columns = matrix_ == Matrix::A ? product_.k() : product_.n();
    stride_ = inst.operandCount() > 2 ? lifter.read(inst, 2, Type::U32) : lifter.word(isRowMajor_ ? columns : rows);
    const bool isContiguous = isRowMajor_ == (matrix_ != Matrix::B);
    isContiguous_ = isContiguous;
    pieceBits_ = isContiguous ? registerBits() : bitsOf(product_.a);
    if (pieceBits_ < 8) fail("a matrix of this type cannot have this layout");
  }

  unsigned registers() const { return product_.registers(matrix_); }
  unsigned registerBits() const { return std::max(bitsOf(product_.a), 32U); }
  /// What one access moves: a register, or an element where the register's are not neighbours in memory.
  unsigned pieceBits() const { return pieceBits_; }

  Address addressOfPiece(unsigned piece) const {
    const unsigned elementBits = bitsOf(product_.a);
    const auto offsetOf = [&](uint32_t lane, uint32_t index) {
      const auto [row, column] = product_.position(matrix_, lane, index);
      return stride_ * (isRowMajor_ ? row : column) + (isRowMajor_ ? column : row);
    };
    const Value element =
        (lane_ >> 2) * offsetOf(4, 0) + (lane_ & 3) * offsetOf(1, 0) + offsetOf(0, piece * pieceBits_ / elementBits);
    return base_.plus(elementBits < 8 ? element / (8 / elementBits) : element * (elementBits / 8));
  }

  /// A GPU fetches whole rows of 16 bytes of A and B, as `ldmatrix` does.
  bool isMadeOfRows() const {
    return (matrix_ == Matrix::A || matrix_ == Matrix::B) &&
           (bitsOf(product_.a) == 16 || (isContiguous_ && bitsOf(product_.a) < 64));
  }

  /// The `count` registers from `first` on.
  Values loadRows(Lifter& lifter, unsigned first, unsigned count) const {
    const unsigned inRegister = elementsPerRegister(product_.a);
    Value corner = lane_.like(0);
    for (unsigned tile = 0; tile < count; ++tile) {
      const auto [row, column] = product_.position(matrix_, 0, (first + tile) * inRegister);
      corner = select(equal(lane_ >> 3, tile), stride_ * (isRowMajor_ ? row : column) + (isRowMajor_ ? column : row),
                      corner);
    }
    const Value element = corner + (lane_ & 7) * stride_;
    const Value offset = inRegister > 4 ? element / (inRegister / 4) : element * (4 / inRegister);
    const abi::MatrixMove move = {count, !isContiguous_, base_.space != abi::Space::Shared};
    Values words = {move.isGeneric ? offset : base_.value + offset};
    if (move.isGeneric) words.append(split(toGeneric(base_), 32));
    return onTiles(lifter, abi::TileOp::Load, move, words);
  }

 private:
  Matrix matrix_;
  bool isRowMajor_;
  MatrixProduct product_;
  Address base_;
  Value lane_;
  Value stride_;
  bool isContiguous_ = false;
  unsigned pieceBits_ = 0;
};

void loadFragment(Lifter& lifter, const Instruction& inst) {
  const Fragment fragment(lifter, inst, 1);
  Values registers;
  // The tools follow plain accesses back to their objects.
  if (fragment.isMadeOfRows() && !lifter.program().hasProbes) {
    while (registers.size() < fragment.registers())
      registers.append(fragment.loadRows(lifter, registers.size(), std::min(fragment.registers(), 4U)));
  } else {
    syncWarp(lifter);
  }
  for (unsigned piece = 0; registers.size() < fragment.registers();) {
    Values pieces;
    while (pieces.size() * fragment.pieceBits() < fragment.registerBits()) {
      pieces.append(load(fragment.addressOfPiece(piece++), lifter.builder().getIntNTy(fragment.pieceBits()), 1));
    }
    registers.push_back(concatenate(pieces));
  }
  while (registers.size() < elementsOf(inst.operand(0)).size()) {
    registers.push_back(Value(registers[registers.size() - fragment.registers()]));
  }
  lifter.writeAll(inst.operand(0), registers);
}

void storeFragment(Lifter& lifter, const Instruction& inst) {
  const Fragment fragment(lifter, inst, 0);
  syncWarp(lifter);
  unsigned piece = 0;
  for (const Value whole :
       lifter.readAll(inst.operand(1), fragment.registerBits() == 64 ? Type::B64 : Type::B32, fragment.registers())) {
    for (const Value part : split(whole, fragment.pieceBits())) store(fragment.addressOfPiece(piece++), {part});
  }
  syncWarp(lifter);
}

}  // namespace

/// A fragment is the same whichever layout it was loaded from.
void liftWarpMatrix(Lifter& lifter, const Instruction& inst) {
  inst.take({"sync"});
  if (inst.has("load")) return loadFragment(lifter, inst);
  if (inst.has("store")) return storeFragment(lifter, inst);
  inst.require({"mma"});
  while (inst.take({"row", "col"})) continue;
  const MatrixShape shape = takeShape(inst);
  if (inst.typeCount() == 2)
    return multiply(lifter, inst, productOf(inst, shape, {inst.type(0), Type::F16, Type::F16, inst.type(1)}));
  multiply(lifter, inst, productOf(inst, shape, {inst.type(0), inst.type(1), inst.type(2), inst.type(3)}));
}

}  // namespace heddle::lift
