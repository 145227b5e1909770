// How the device runs heddle-jit, which lies in the toolkit's bin folder:
//
//   heddle-jit FILE.ptx KERNEL [--tier auto|warp|thread] [--block X,Y,Z] [--cpu NAME] [--probes SUM] -o FILE.so
//
// With --block the code serves grids of at most kMostThreadsAlongX threads along x. Without it the code serves any
// block size. The shared object exports abi::kKernelSymbol. Thread-tier code always serves any block size, and says so
// with Kernel::lanes == 0. `--disable assume-arena` makes code for registered host memory and for allocations of
// 2 GiB or more. On failure, stderr has a sentence that names the cause.
#pragma once

#include <array>
#include <cstdint>

namespace heddle::abi {

enum class JitStatus : int {
  Success = 0,
  Failed = 1,    ///< A file could not be read or written, or the linker failed.
  Usage = 2,     ///< An unknown option, tier or CPU.
  BadPtx = 3,    ///< The PTX is malformed, lacks the kernel, or uses something unsupported.
  Declined = 4,  ///< `--tier warp` was given, and the warp tier does not take this kernel.
};

/// The environment variables that change the code that heddle-jit makes, and so belong in a cache key.
inline constexpr std::array<const char*, 2> kJitVariables = {"HEDDLE_CPU", "HEDDLE_JIT_DISABLE"};

/// How much of the CPU's stack the calls of a thread-tier thread may take before it ends with Fault::StackOverflow.
inline constexpr uint64_t kThreadStackBytes = 6 << 20;

}  // namespace heddle::abi
