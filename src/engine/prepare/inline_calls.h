#pragma once

#include <llvm/IR/Function.h>

namespace heddle::ir {

/// Inlines every function of the kernel's module that is not recursive, deletes those that nothing calls any more, and
/// turns allocas into values. A function stays too if its copies would add more than about 200,000 instructions.
void inlineCalls(llvm::Function& kernel);

/// The rest of that work, without choosing any call to inline.
void tidyCalls(llvm::Module& module);

}  // namespace heddle::ir
