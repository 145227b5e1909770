// The two things about floats that need a whole function in SSA form: fusing, and flushing no value twice.
#pragma once

#include "engine/lift/value.h"

namespace heddle::lift {

/// A float, with a subnormal made a zero. It is a placeholder until `cleanUpFloats`.
Value flushFloat(Value real);

/// Marks the product, sum or difference that `make` adds as one that ptxas may fuse.
Value fusable(ir::Builder& builder, llvm::function_ref<Value()> make);

/// Fuses a marked sum with a marked product that has no other use, the first operand's if both are such:
///   p = a * b;  s = p + c   =>   s = fma(a, b, c)
/// Then it removes the marks, the placeholders and dead code.
void cleanUpFloats(llvm::Function& function);

}  // namespace heddle::lift
