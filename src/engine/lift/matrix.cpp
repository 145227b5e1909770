// Tensor core instructions. abi/matrix.h says which lane holds which element, and the device makes the product.
#include "abi/matrix.h"

#include "engine/lift/address.h"
#include "engine/lift/collective.h"
#include "engine/lift/families.h"
#include "engine/lift/float_formats.h"

namespace heddle::lift {
namespace {

using abi::Matrix;
using abi::MatrixElement;
using abi::MatrixProduct;

MatrixElement matrixElementOf(Type type) {
  constexpr Type kTypes[] = {Type::F16, Type::Bf16, Type::Tf32, Type::F32, Type::F64, Type::E4m3, Type::E5m2,
                             Type::S8,  Type::U8,   Type::S4,   Type::U4,  Type::B1,  Type::S32};
  const auto* found = llvm::find(kTypes, type);
  if (found == std::end(kTypes)) fail("a matrix cannot have this type");
  return static_cast<MatrixElement>(found - kTypes);
}

Type registerType(MatrixElement element) { return element == MatrixElement::F64 ? Type::B64 : Type::B32; }

struct Shape {
  unsigned m = 0, n = 0, k = 0;
};

/// From a modifier such as .m16n8k16.
Shape takeShape(const Instruction& inst) {
  llvm::StringRef text = inst.takeNumbered('m');
  Shape shape;
  const auto read = [&](llvm::StringRef letter, unsigned& size) {
    return text.consume_front(letter) && !text.consumeInteger(10, size);
  };
  const auto isSide = [](unsigned size) { return size == 8 || size == 16 || size == 32; };
  if (!read("m", shape.m) || !read("n", shape.n) || !read("k", shape.k) || !isSide(shape.m) || !isSide(shape.n) ||
      shape.k < 4 || shape.k > 256 || !llvm::isPowerOf2_32(shape.k)) {
    fail("it needs a shape such as .m16n8k16");
  }
  return shape;
}

/// The types are those of D, A, B and C, as in a mnemonic.
MatrixProduct productOf(Shape shape, std::array<Type, 4> types) {
  MatrixProduct product{.m = static_cast<uint8_t>(shape.m),
                        .n = static_cast<uint8_t>(shape.n),
                        .a = matrixElementOf(types[1]),
                        .b = matrixElementOf(types[2]),
                        .c = matrixElementOf(types[3]),
                        .d = matrixElementOf(types[0])};
  product.kTiles = shape.k / (4 * elementsPerRegister(product.a));
  return product;
}

/// The dense registers of `mma.sp`'s A. Of each four units along a row it stores two, laid out as a matrix of half the
/// width, and four bits of metadata say where they belong. A unit is a byte, or 16 bits of wider elements.
Values expandSparse(Lifter& lifter, const Instruction& inst, MatrixProduct product) {
  if (product.m != 16 || (product.kTiles != 2 && product.kTiles != 4)) fail("no sparse matrix has this shape");
  const Values stored = lifter.readAll(inst.operand(1), Type::B32, product.kTiles);
  const Value metadata = lifter.read(inst, 4, Type::B32);
  const Value selector = lifter.read(inst, 5, Type::B32);
  const unsigned unit = bitsOf(product.a) < 16 ? 8 : 16;
  const auto fromQuad = [&](Value value, Value member) {
    return shuffle(wholeWarp(lifter), value, (lifter.lane() & ~3) | (member & 3));
  };
  Values dense;
  for (unsigned index = 0; index < product.registers(Matrix::A); ++index) {
    const unsigned rowHalf = index % 2;
    const unsigned tile = index / 2;
    // The register's place along its row, counted in registers.
    const Value column = (lifter.lane() & 3) + 4 * tile;
    Value pair = fromQuad(stored[tile / 2 * 2 + rowHalf], column >> 1);
    Value places;
    if (unit == 8) {
      pair = pair >> ((column & 1) * 16);
      places = fromQuad(metadata, (selector + tile / 2) * 2 + rowHalf) >> ((column & 7) * 4);
    } else {
      places = fromQuad(metadata, selector * (product.kTiles / 2) + tile / 2) >> ((column & 6) * 2 + 16 * rowHalf);
    }
    const auto placed = [&](unsigned which) {
      return pair.field(which * unit, unit).resized(64) << (places.field(2 * which, 2).resized(64) * unit);
    };
    const Value group = placed(0) | placed(1);
    dense.push_back(unit == 8 ? group.resized(32) : select(column.resized(1), group.field(32, 32), group.resized(32)));
  }
  return dense;
}

void multiply(Lifter& lifter, const Instruction& inst, MatrixProduct product) {
  if (product.kTiles == 0 || bitsOf(product.a) != bitsOf(product.b) || bitsOf(product.c) < 16 ||
      bitsOf(product.d) < 16) {
    fail("its shape and its types do not fit each other");
  }
  if (inst.has("satfinite")) product.mode = abi::MatrixMode::Saturate;
  if (inst.has("popc") && inst.require({"and", "xor"}) == 1) product.mode = abi::MatrixMode::Xor;
  inst.take({"rn"});
  Values operands = {wholeWarp(lifter), lifter.integer(64, product.pack())};
  for (const Matrix matrix : {Matrix::A, Matrix::B, Matrix::C}) {
    if (matrix == Matrix::A && (inst.has("sp") || inst.has("sp::ordered_metadata"))) {
      operands.append(expandSparse(lifter, inst, product));
      continue;
    }
    // wmma's fragments of halves repeat their registers up to eight.
    const Operand& list = inst.operand(1 + static_cast<size_t>(matrix));
    const size_t count = std::max<size_t>(product.registers(matrix), elementsOf(list).size());
    const Values registers = lifter.readAll(list, registerType(product.element(matrix)), count);
    operands.append(registers.begin(), registers.begin() + product.registers(matrix));
  }
  const llvm::SmallVector<llvm::Type*> results(product.registers(Matrix::D),
                                               typeOf(lifter.builder(), registerType(product.d)));
  lifter.writeAll(inst.operand(0),
                  lifter.wrap(ir::sync(lifter.builder(), abi::Sync::Matrix, unwrap(operands), results)));
}

/// `mma.m8n8k4` of halves: four products at once, each in the lanes 4q to 4q+3 and the four that are 16 higher.
class QuadPairProduct {
 public:
  QuadPairProduct(Lifter& lifter, const Instruction& inst) : lifter_(lifter), inst_(inst), lane_(lifter.lane()) {}

  void lift() {
    const bool aByRows = inst_.require({"row", "col"}) == 0;
    const bool bByRows = inst_.require({"row", "col"}) == 0;
    const Type type = inst_.type(0);
    if (type != inst_.type(3)) refuse("mma.m8n8k4 whose C and D differ in type");
    const bool isHalf = type == Type::F16;
    Values sums = isHalf ? split(concatenate(lifter_.readAll(inst_.operand(3), Type::B32, 4)), 16)
                         : lifter_.readAll(inst_.operand(3), Type::F32, 8);
    for (auto [index, stored] : llvm::enumerate(sums)) {
      const Value row = (isHalf ? lane_ & 3 : (lane_ & 1) | (index & 2)) | ((lane_ >> 2) & 4);
      const Value column = isHalf ? lane_.like(index) : (lane_ & 2) | (index & 5);
      Value sum = decode(stored, type);
      for (unsigned k = 0; k < 4; ++k) sum = fma(element(1, aByRows, row, k), element(2, !bByRows, column, k), sum);
      stored = encode(sum, type, Rounding::Nearest);
    }
    lifter_.writeAll(inst_.operand(0), isHalf ? split(concatenate(sums), 32) : sums);
  }

 private:
  /// `outer` is A's row or B's column. A lane holds four elements, along k or across it.
  Value element(size_t operand, bool runsAlongK, Value outer, unsigned k) {
    const Value source = (lane_ & 12) | ((outer & 4) << 2) | (runsAlongK ? outer & 3 : outer.like(k));
    const Value position = runsAlongK ? outer.like(k) : outer & 3;
    Values words = lifter_.readAll(inst_.operand(operand), Type::B32, 2);
    for (Value& word : words) word = shuffle(wholeWarp(lifter_), word, source);
    return decode((select(position < 2, words[0], words[1]) >> ((position & 1) << 4)).resized(16), Type::F16);
  }

  Lifter& lifter_;
  const Instruction& inst_;
  Value lane_;
};

/// Where a lane's part of a matrix lies, for `wmma.load` and `wmma.store`.
class Fragment {
 public:
  Fragment(Lifter& lifter, const Instruction& inst, size_t addressIndex)
      : matrix_(static_cast<Matrix>(inst.require({"a", "b", "c", "d"}))),
        isRowMajor_(inst.require({"row", "col"}) == 0),
        product_(productOf(takeShape(inst), {inst.type(), inst.type(), inst.type(), inst.type()})),
        base_(readAddress(lifter, inst.operand(addressIndex), takeSpace(lifter, inst))),
        lane_(lifter.lane()) {
    if (registers() == 0) fail("its shape and its type do not fit each other");
    const uint32_t rows = matrix_ == Matrix::B ? product_.k() : product_.m;
    const uint32_t columns = matrix_ == Matrix::A ? product_.k() : product_.n;
    stride_ = inst.operandCount() > 2 ? lifter.read(inst, 2, Type::U32) : lifter.word(isRowMajor_ ? columns : rows);
    const bool isContiguous = isRowMajor_ == (matrix_ != Matrix::B);
    pieceBits_ = isContiguous ? registerBits() : bitsOf(product_.a);
    if (pieceBits_ < 8) fail("a matrix of this type cannot have this layout");
  }

  unsigned registers() const { return product_.registers(matrix_); }
  unsigned registerBits() const { return bitWidth(registerType(product_.a)); }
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

 private:
  Matrix matrix_;
  bool isRowMajor_;
  MatrixProduct product_;
  Address base_;
  Value lane_;
  Value stride_;
  unsigned pieceBits_ = 0;
};

void loadFragment(Lifter& lifter, const Instruction& inst) {
  const Fragment fragment(lifter, inst, 1);
  syncWarp(lifter);
  Values registers;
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
       lifter.readAll(inst.operand(1), registerType(matrixElementOf(inst.type())), fragment.registers())) {
    for (const Value part : split(whole, fragment.pieceBits())) store(fragment.addressOfPiece(piece++), {part});
  }
  syncWarp(lifter);
}

}  // namespace

void liftMatrixProduct(Lifter& lifter, const Instruction& inst) {
  inst.take({"sync"});
  const Shape shape = takeShape(inst);
  if (shape.k == 4 && inst.type(1) == Type::F16) return QuadPairProduct(lifter, inst).lift();
  inst.require({"row"});
  inst.require({"col"});
  multiply(lifter, inst, productOf(shape, {inst.type(0), inst.type(1), inst.type(2), inst.type(3)}));
}

/// A fragment is the same whichever layout it was loaded from.
void liftWarpMatrix(Lifter& lifter, const Instruction& inst) {
  inst.take({"sync"});
  if (inst.has("load")) return loadFragment(lifter, inst);
  if (inst.has("store")) return storeFragment(lifter, inst);
  inst.require({"mma"});
  while (inst.take({"row", "col"})) continue;
  const Shape shape = takeShape(inst);
  if (inst.typeCount() == 2)
    return multiply(lifter, inst, productOf(shape, {inst.type(0), Type::F16, Type::F16, inst.type(1)}));
  multiply(lifter, inst, productOf(shape, {inst.type(0), inst.type(1), inst.type(2), inst.type(3)}));
}

}  // namespace heddle::lift
