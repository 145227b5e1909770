#pragma once

#include <llvm/IR/Module.h>

namespace heddle::ir {

/// Gives every generic access a space, and turns each ToGeneric into arithmetic.
///   p = generic(shared, s) + i;  load p           =>   load.shared s + trunc(i)
///   p = c ? generic(shared, s) : q;  load p       =>   if (p is in the shared window) load.shared trunc(p) else
///   load.global p
/// A store to the parameters, and an atomic on them or on local memory, goes to global memory, where it faults.
void resolveSpaces(llvm::Module& module);

}  // namespace heddle::ir
