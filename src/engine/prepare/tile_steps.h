// Op::Tile on its way to a table of abi::TileStep.
#pragma once

#include "engine/ir/kernel.h"
#include "engine/ir/ops.h"

namespace heddle::ir {

class TileOperation : public Operation {
 public:
  explicit TileOperation(const Operation& tile) : Operation(tile) {}

  abi::TileOp kind() const { return detailAs<abi::TileOp>(); }
  abi::TileArity arity() const { return abi::arityOf(kind(), constant(0)); }
  /// The words that its accumulator and its results take.
  uint32_t tileWords() const { return std::max(arity().accumulator, arity().results); }
  llvm::Value* input(unsigned index) const { return operand(1 + index); }
  Values accumulator() const { return operands(1 + arity().inputs); }
  bool isOfWarpgroup() const {
    return kind() == abi::TileOp::Product && abi::unpack<abi::MatrixProduct>(constant(0)).isOfWarpgroup;
  }
  /// Its words are left to be filled in.
  abi::TileStep step() const { return {.form = constant(0), .op = kind()}; }
};

/// The first of `count` more words in each warp's share.
uint32_t takeTileWords(ThreadKernel& kernel, uint32_t count);
/// The value has 32 bits.
void put(Builder& ir, uint32_t word, llvm::Value* value);
llvm::Value* get(Builder& ir, uint32_t word);
/// Numbers the operands of the products, and has the steps taken. Either all are of a warpgroup, or none.
void takeSteps(Builder& ir, llvm::MutableArrayRef<abi::TileStep> steps);

}  // namespace heddle::ir
