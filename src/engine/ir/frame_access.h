// Reading abi::Block and abi::Launch from generated code, and calling abi::Host.
#pragma once

#include <cstddef>

#include "engine/ir/kernel.h"
#include "engine/ir/ops.h"

namespace heddle::ir {

/// Each function emits its loads at the builder's place. LLVM is told that they are invariant and may be hoisted, with
/// the exception of the block's index.
class FrameAccess {
 public:
  /// `block` is an `abi::Block*` and a parameter of its function.
  FrameAccess(Builder& ir, llvm::Argument* block);

  /// For example `blockField(ir.getPtrTy(), offsetof(abi::Block, shared))`. Not for `index`: use `special`.
  llvm::Value* blockField(llvm::Type* type, size_t offset) const;
  llvm::Value* launchField(llvm::Type* type, size_t offset) const;

  /// Any special but those that tell threads apart: ThreadX, ThreadY, ThreadZ, Lane and Warp.
  llvm::Value* special(Special which) const;
  llvm::Value* variable(uint32_t index) const;
  /// What the kernel's shared accesses count from, and how far they may go.
  llvm::Value* sharedWindow(const ThreadKernel& kernel) const;
  llvm::Value* sharedWindowBytes(const ThreadKernel& kernel) const;
  /// Where lane 0 of a word of the warp's tile memory lies.
  llvm::Value* tileWord(const ThreadKernel& kernel, llvm::Value* warp, uint32_t word) const;

  /// Calls the member of abi::Host at `offset`, with the block before `arguments`.
  llvm::CallInst* callHost(size_t offset, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments) const;
  /// Hands an abi::Probe to the block's sink.
  void callSink(llvm::Value* probe) const;
  /// Ends the kernel, and the current basic block. `address` is an i64.
  void fault(abi::Fault fault, llvm::Value* address) const;

 private:
  Builder& ir_;
  llvm::Argument* block_;
};

}  // namespace heddle::ir
