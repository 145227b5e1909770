// What the code of one thread-tier function knows about its thread.
#pragma once

#include "engine/ir/frame_access.h"

namespace heddle::thread {

/// The builder stands wherever code is being lowered. The values are made at the start of the function.
struct Context {
  ir::Builder& ir;
  ir::FrameAccess frame;
  const ir::ThreadKernel& kernel;
  llvm::Value* thread = nullptr;      ///< i32, the linear index in the block
  llvm::Value* local = nullptr;       ///< The thread's local memory.
  llvm::Value* localBytes = nullptr;  ///< i32

  /// Ends the kernel if `condition` holds. The builder stays before the same instruction.
  void faultIf(llvm::Value* condition, llvm::function_ref<void()> fault) const;
};

}  // namespace heddle::thread
