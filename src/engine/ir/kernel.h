// A kernel on its way from PTX to machine code.
#pragma once

#include <llvm/IR/Function.h>

#include <optional>
#include <string>
#include <vector>

#include "abi/code_options.h"
#include "abi/frame.h"
#include "abi/probe.h"

namespace heddle::ir {

/// How many exchange words each thread of a debugged kernel has beyond its own. See debuginfo/threads.h.
inline constexpr uint32_t kDebuggerWords = 6;

/// A kernel in thread IR. Its module also holds the functions that it may call; all calls are direct.
struct ThreadKernel {
  llvm::Function* function = nullptr;  ///< `void ()`
  uint32_t parameterBytes = 0;
  /// From the first shared variable to the start of dynamic shared memory.
  uint32_t staticSharedBytes = 0;
  bool usesDynamicShared = false;
  /// Whether a shared address may lie in another block of the cluster. Once it is prepared, those of its accesses count
  /// from Block::clusterShared.
  bool reachesCluster = false;
  /// The block size that this version is for, if it is for one.
  std::optional<abi::Extent> block;
  /// The local objects that have fixed offsets. `prepare` sets it.
  uint32_t localBytes = 0;
  uint32_t tileWords = 0;  ///< Likewise.
  /// The abi::ProbeFamily that `prepare` inserts.
  uint32_t probes = 0;
  abi::Reach reach = abi::Reach::Arena;
  bool shufflesWarps = false;
  /// Whether a debugger steps through it, so that calls stay calls, local objects stay in memory, and no load is merged
  /// with another.
  bool isDebugged = false;
  /// By ascending start.
  std::vector<abi::ProbeObject> sharedVariables;
};

/// What a tier makes of a ThreadKernel: plain LLVM IR in the same module, and the facts that abi::Kernel states.
struct LoweredKernel {
  llvm::Function* entry = nullptr;
  abi::Form form = abi::Form::Threads;
  std::string note;
  uint32_t lanes = 0;
  uint32_t localBytes = 0;
  uint32_t savedBytes = 0;
  uint32_t exchangeWords = 0;
  bool recurses = false;
  bool polls = false;
  llvm::SmallVector<uint32_t> pointerParameters;
};

}  // namespace heddle::ir
