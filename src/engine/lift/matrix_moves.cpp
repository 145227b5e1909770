// `ldmatrix`, `stmatrix` and `movmatrix`.
#include "engine/lift/address.h"
#include "engine/lift/collective.h"
#include "engine/lift/families.h"
#include "engine/lift/matrix.h"

namespace heddle::lift {
namespace {

abi::MatrixMove takeMove(Lifter& lifter, const Instruction& inst) {
  takeSpace(lifter, inst);
  inst.require({"sync"});
  if (!inst.has("m8n8")) refuse("matrices of other shapes than 8 by 8 in ldmatrix and stmatrix");
  return {1U << inst.require({"x1", "x2", "x4"}), inst.has("trans"), false};
}

}  // namespace

void liftLoadMatrix(Lifter& lifter, const Instruction& inst) {
  const abi::MatrixMove move = takeMove(lifter, inst);
  lifter.writeAll(inst.operand(0),
                  onTiles(lifter, abi::TileOp::Load, move, readSharedAddress(lifter, inst.operand(1))));
}

void liftStoreMatrix(Lifter& lifter, const Instruction& inst) {
  const abi::MatrixMove move = takeMove(lifter, inst);
  Values words = {readSharedAddress(lifter, inst.operand(0))};
  words.append(lifter.readAll(inst.operand(1), Type::B32, move.count));
  onTiles(lifter, abi::TileOp::Store, move, words);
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
