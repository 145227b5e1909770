// The thread tier: thread IR to scalar code for one thread.
#pragma once

#include "engine/ir/kernel.h"
#include "engine/ir/stages.h"

namespace heddle::thread {

/// Replaces a prepared kernel, and the functions that it calls, by plain LLVM IR in abi::Form::Threads.
/// It takes every kernel, and serves any block size that `preparation` has not ruled out.
ir::Pipeline pipeline(ir::ThreadKernel& kernel, ir::LoweredKernel& lowered);

}  // namespace heddle::thread
