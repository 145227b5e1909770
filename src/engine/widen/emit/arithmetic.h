// Instructions that only compute.
#pragma once

#include "engine/widen/emit/group.h"

namespace heddle::widen {

/// Emits an instruction of LLVM's own, or a Special, Variable, DotBytes, Exp2 or Rsqrt, and defines its results.
void emitArithmetic(Group& group, llvm::Instruction& inst);

/// The lanes of a group that hold threads of the block.
llvm::Value* lanesOfGroup(llvm::IRBuilderBase& ir, const Geometry& geometry, llvm::Value* group, llvm::Value* threads);

}  // namespace heddle::widen
