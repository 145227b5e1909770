// The meaning of each kind of atomic operation, for both tiers. `operands` are those after the address.
#pragma once

#include "engine/ir/ops.h"

namespace heddle::ir {

/// The value that the operation leaves in memory when it finds `old` there. It adds no blocks, and also works lane by
/// lane on vectors.
llvm::Value* applyAtomic(Builder& ir, Access access, llvm::Value* old, llvm::ArrayRef<llvm::Value*> operands);

/// Does the operation atomically on a host pointer, and gives the old value. Where it needs a loop it splits the
/// current block, and leaves the builder where it was in the program: before the same instruction, or at the open end.
llvm::Value* emitAtomic(Builder& ir, Access access, llvm::Value* hostPointer, llvm::ArrayRef<llvm::Value*> operands);

/// The ordering that a read-modify-write or a fence needs on the CPU.
llvm::AtomicOrdering orderingOf(Order order);

}  // namespace heddle::ir
