// What lets gdb tell a block's threads apart, although one thread of the CPU runs them all.
// gdb/heddle_debug/kernel.py reads these words, and names them in the same order.
#pragma once

#include "engine/ir/kernel.h"

namespace heddle::debugger {

/// The words of `heddle_state`, a static array in the kernel's shared object.
enum StateWord : uint8_t {
  /// gdb writes these two. If the first is not 0, only the thread with these linear indices passes the marks on which
  /// breakpoints land, so that stepping stays in it and the others run at full speed.
  kFocusBlockPlusOne,
  kFocusThread,
  // The rest describe the thread that runs.
  kRunningGrid,
  kRunningBlock,
  kRunningThread,
  kExchange,
  kExchangeWords,
  kSharedStart,
  kSharedBytes,
  kLocalStart,
  kLocalBytes,
  kClusterSize,  ///< Along x, and along y and z in the next two bytes.
  kScribble,     ///< Nothing reads it.
  kStateWords,
};

/// The last exchange words of each thread, which it writes when it stops running.
enum ThreadWord : uint8_t {
  /// If these two are not the running thread's, this one has not started.
  kOwnGrid,
  kOwnBlock,
  kReason,  ///< An abi::SyncKind, or all ones if the thread has ended.
  kResumeAddress,
  kStackPointer,
  kFramePointer,
  kThreadWords,
};

static_assert(kThreadWords == ir::kDebuggerWords);

/// In lowered code: keeps those words up to date, calls `refresh` whenever a thread starts or resumes, and turns each
/// line's mark into an instruction.
void exposeThreads(const ir::LoweredKernel& kernel, llvm::Function& refresh);

}  // namespace heddle::debugger
