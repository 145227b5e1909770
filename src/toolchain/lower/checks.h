// What only the source's types and variables show, told to the checker by calls in the literal image. Each callee takes
// 64 bits and 32 bits, and the kernel compiler defines it.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace heddle::compiler {

/// Before an access through a member array or a row: `__heddle_subscript(index, length)`. Row 0 may stand for all.
void checkSubscripts(llvm::Module& module);

/// Where a 32-bit index with a product in it is widened for an address: `__heddle_signed_index(true value, index)`, or
/// the same for `unsigned`.
void checkIndexArithmetic(llvm::Module& module);

/// Before mem2reg: gives each scalar variable a first value that the next step knows.
void markUnsetVariables(llvm::Module& module);
/// Where a value that is made from one is branched on, or stored through a kernel's argument:
/// `__heddle_unset(0, the line that read it, or 0)`.
void checkUnsetVariables(llvm::Module& module);

/// Makes loops of the long copies, as the back end would, but with their lines.
void expandLongCopies(llvm::Module& module);

inline void callCheck(llvm::IRBuilderBase& ir, const char* name, llvm::Value* wide, llvm::Value* narrow) {
  llvm::Module& module = *ir.GetInsertBlock()->getModule();
  ir.CreateCall(module.getOrInsertFunction(name, ir.getVoidTy(), ir.getInt64Ty(), ir.getInt32Ty()), {wide, narrow});
}

}  // namespace heddle::compiler
