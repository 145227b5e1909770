// The comparison that a mnemonic names, such as the `lt` of `setp.lt.s32`.
#pragma once

#include <llvm/IR/InstrTypes.h>

#include "engine/lift/instruction.h"

namespace heddle::lift {

/// For operands of `type`.
llvm::CmpInst::Predicate takeComparison(const Instruction& inst, Type type);

}  // namespace heddle::lift
