// `ldmatrix`, `stmatrix` and `movmatrix`, as shuffles and plain accesses.
#include "engine/lift/address.h"
#include "engine/lift/collective.h"
#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

/// The 8 by 8 tiles of `ldmatrix` and `stmatrix`. Lane 8t + r gives the address of row r of tile t.
class Tiles {
 public:
  Tiles(Lifter& lifter, const Instruction& inst, size_t addressIndex)
      : lifter_(lifter),
        rows_(readAddress(lifter, inst.operand(addressIndex), abi::Space::Shared).value),
        count_(1U << inst.require({"x1", "x2", "x4"})),
        isTransposed_(inst.has("trans")) {
    inst.take({"shared", "shared::cta"});
    inst.require({"sync"});
    inst.require({"m8n8"});
  }

  unsigned count() const { return count_; }
  unsigned pieceBits() const { return isTransposed_ ? 16 : 32; }

  /// Where the pieces of the lane's register of a tile lie.
  llvm::SmallVector<Address, 2> addresses(unsigned tile) const {
    const Value lane = lifter_.lane();
    const auto at = [&](Value row, Value column) {
      return Address{abi::Space::Shared, shuffle(wholeWarp(lifter_), rows_, row + 8 * tile) + column * 2};
    };
    const Value pair = (lane & 3) * 2;
    if (!isTransposed_) return {at(lane >> 2, pair)};
    return {at(pair, lane >> 2), at(pair + 1, lane >> 2)};
  }

 private:
  Lifter& lifter_;
  Value rows_;
  unsigned count_;
  bool isTransposed_;
};

}  // namespace

void liftLoadMatrix(Lifter& lifter, const Instruction& inst) {
  const Tiles tiles(lifter, inst, 1);
  Values registers;
  for (unsigned tile = 0; tile < tiles.count(); ++tile) {
    Values pieces;
    for (const Address& address : tiles.addresses(tile)) {
      pieces.append(load(address, lifter.builder().getIntNTy(tiles.pieceBits()), 1));
    }
    registers.push_back(concatenate(pieces));
  }
  lifter.writeAll(inst.operand(0), registers);
}

void liftStoreMatrix(Lifter& lifter, const Instruction& inst) {
  const Tiles tiles(lifter, inst, 0);
  for (const auto& [tile, whole] : llvm::enumerate(lifter.readAll(inst.operand(1), Type::B32, tiles.count()))) {
    for (const auto& [address, piece] : llvm::zip(tiles.addresses(tile), split(whole, tiles.pieceBits()))) {
      store(address, {piece});
    }
  }
  syncWarp(lifter);
}

void liftTransposeMatrix(Lifter& lifter, const Instruction& inst) {
  for (const std::string_view modifier : {"sync", "m8n8", "trans"}) inst.require({modifier});
  const Value lane = lifter.lane();
  const Value held = lifter.read(inst, 1, Type::B32);
  const auto half = [&](unsigned which) {
    return (shuffle(wholeWarp(lifter), held, (lane & 3) * 8 + (lane >> 3) + 4 * which) >> ((lane & 4) << 2))
        .resized(16);
  };
  lifter.define(inst, concatenate({half(0), half(1)}));
}

}  // namespace heddle::lift
