// Operations that some CPUs have instructions for, in LLVM's own arithmetic. The operands may be vectors.
#pragma once

#include "engine/ir/ops.h"

namespace heddle::ir {

llvm::Value* spellOutDot(Builder& ir, uint32_t detail, llvm::ArrayRef<llvm::Value*> operands);
llvm::Value* spellOutExp2(Builder& ir, llvm::Value* x, bool flushes);

/// The factor of Op::Exp2 that lies between 1 and 2, which is 2^(x - floor(x)).
llvm::Value* significandOfExp2(Builder& ir, llvm::Value* x);

}  // namespace heddle::ir
