// The first lane and the step of an evenly spaced vector, as scalars that LLVM can take out of loops.
#pragma once

#include "engine/ir/ops.h"

namespace heddle::widen {

enum class Spacing : uint8_t { First, Step };

/// Stands for that part of the vector until `resolveSpacing`.
llvm::Value* markSpacing(ir::Builder& ir, Spacing part, llvm::Value* vector);

/// Computes each marked part from the scalars that its vector was made of. Needs: SSA form.
///   step(add(mul(steps, splat n), splat k))   =>   n
void resolveSpacing(llvm::Function& function);

}  // namespace heddle::widen
