// Vector forms of the operations that LLVM would otherwise do one lane at a time.
#pragma once

#include "engine/widen/emit/group.h"

namespace heddle::widen {

/// A division or a remainder. `divisor` is a scalar where it is uniform. Idle lanes may hold anything.
llvm::Value* divideLanes(Group& group, llvm::Instruction::BinaryOps opcode, llvm::Value* dividend,
                         llvm::Value* divisor);

/// As llvm.fptosi.sat and llvm.fptoui.sat, to a vector of `integer`.
llvm::Value* convertSaturating(Group& group, llvm::Value* values, llvm::Type* integer, bool isSigned);

/// Op::Rsqrt, of a scalar or a vector.
llvm::Value* inverseSquareRoot(Group& group, llvm::Value* value);

/// Op::Exp2, likewise.
llvm::Value* powerOfTwo(Group& group, llvm::Value* x, bool flushes);

llvm::Value* dotOfBytes(Group& group, const ir::Operation& dot);

/// In each lane, the lane of `values` that `sources` names. Both hold 32 lanes of 32 bits.
llvm::Value* permute(Group& group, llvm::Value* values, llvm::Value* sources);

}  // namespace heddle::widen
