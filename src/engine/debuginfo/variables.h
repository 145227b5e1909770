// DWARF for variables. None of them lies on the CPU's stack or at a fixed address, so each is described as a cell that
// holds its address: one on the stack for a local, and a static one for the others.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

#include "ptx/layout.h"

namespace heddle::debugger {

struct LocalVariable {
  llvm::DILocalVariable* variable;
  llvm::DebugLoc declared;
  /// Its offset in the thread's local memory. The handle follows it through lowering.
  llvm::WeakTrackingVH offset;
};

/// In lifted code, the local objects on which the `original` bitcode declares a variable.
std::vector<LocalVariable> findLocals(llvm::Module& module, const llvm::Module& original);

/// In lowered code. Every function also gets `threadIdx`.
void describeLocals(llvm::Module& module, llvm::ArrayRef<LocalVariable> locals);

/// Describes shared, global and constant variables, `blockIdx`, `blockDim` and `gridDim`. Gives a function
/// `void (abi::Block*)` that points their cells at that block's.
llvm::Function* describeGlobals(llvm::Module& module, const llvm::Module& original, const ptx::Module& source,
                                const ptx::KernelLayout& layout);

}  // namespace heddle::debugger
