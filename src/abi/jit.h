// How the device talks to `heddle-jit --serve`, which lies in the toolkit's bin folder.
//
// A request has four parts: the bytes of CodeOptions, the kernel's name, its slice of PTX, and the bitcode with its
// debug information, which may be empty. The reply has two: the bytes of a JitReply, and then an image (see image.h) or
// else a sentence that names the cause.
#pragma once

#include <array>
#include <cstdint>

#include "abi/code_options.h"

namespace heddle::abi {

/// As an exit status, Unsupported is BadPtx too.
enum class JitStatus : int {
  Success = 0,
  Failed = 1,       ///< A file could not be read or written.
  Usage = 2,        ///< An unknown option, tier, stage or CPU.
  BadPtx = 3,       ///< The PTX is malformed, or lacks the kernel.
  Declined = 4,     ///< Tier::Warp was asked for, and does not take this kernel.
  Unsupported = 5,  ///< The PTX is valid, and uses something that the CPU device lacks.
  Crashed = 6,      ///< Or it ran out of time. It serves no further request.
};

struct JitReply {
  JitStatus status;
  uint32_t cpuMilliseconds;
};

/// The environment variables that change what heddle-jit does, and so belong in a cache key.
inline constexpr std::array<const char*, 3> kJitVariables = {"HEDDLE_CPU", "HEDDLE_JIT_DISABLE", "HEDDLE_JIT_VERIFY"};

/// Warp code may read this far before and after a block's shared memory.
inline constexpr int64_t kSharedReachBytes = 17 << 10;

/// How much of the CPU's stack the calls of a thread-tier thread may take before it ends with Fault::StackOverflow.
inline constexpr uint64_t kThreadStackBytes = 6 << 20;

}  // namespace heddle::abi
