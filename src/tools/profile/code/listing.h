// A kernel's PTX as the profiler sees it: what ptxas will probably make of each instruction.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "device/model/timing.h"
#include "ptx/module.h"
#include "tools/findings/profile.h"

namespace heddle::profile {

using device::Pipe;
using findings::Counter;

/// What one warp spends on one PTX instruction.
struct Cost {
  /// The machine instructions that go to each pipe. All of them go through Pipe::Issue.
  findings::EnumArray<Pipe, float> pipes = {};
  /// Cycles until the result can be used. That of an access is known only when it has run.
  float latency = 0;
  /// Each active lane adds `operations` to this counter, or each warp does, if it is not one of operations.
  Counter counter = Counter::Count;
  uint32_t operations = 0;
};

/// How an instruction is ordered against accesses, beyond its registers.
enum class Ordering : uint8_t { None, GlobalLoad, GlobalStore, SharedLoad, SharedStore, AsyncCopy, AsyncWait, Barrier };

/// One PTX instruction.
struct Step {
  Cost cost;
  Ordering ordering = Ordering::None;
  uint32_t line = 0;  ///< In Listing::lines.
  uint32_t column = 0;
  uint32_t stretch = 0;
  std::vector<uint32_t> reads, writes;  ///< Registers, numbered over the whole listing.

  /// ptxas merges adjacent shared accesses. The first then has `mergedBytes`, which start `mergedShift` bytes before
  /// its own address, and the others are absorbed.
  uint8_t mergedBytes = 0;
  uint8_t mergedShift = 0;
  bool isAbsorbed = false;

  bool isUncounted =
      false;            ///< Its shared accesses take time, but the hardware counts them as neither loads nor stores.
  bool isBulk = false;  ///< A bulk or tensor copy to or from global memory.
  uint8_t groupsLeftPending = 0;  ///< By an Ordering::AsyncWait.
  bool readsGlobal = false;
  bool skipsL1 = false;
  bool isFloatAtomic = false;
  bool isIncrement = false;  ///< An atomic that adds the constant 1.
  bool isCombined = false;   ///< An atomic that one lane does for its warp.
  bool widensFloat = false;  ///< It converts a float to a double.
};

/// A basic block. (The word "block" is taken.)
struct Stretch {
  uint32_t first = 0, end = 0;  ///< In Listing::steps.
  findings::EnumArray<Pipe, float> pipes = {};
  bool forks = false;       ///< It ends with a conditional branch.
  bool isUnrolled = false;  ///< It is a whole loop, which ptxas unrolls.
  /// Lanes that have parted meet again if those of the lowest rank always go first.
  uint32_t rank = 0;
  uint32_t loopStart = UINT32_MAX;  ///< The stretch that it may branch back to.
};

/// The kernel, and then the functions that it can reach.
struct Listing {
  std::vector<Step> steps;
  std::vector<Stretch> stretches;
  std::vector<findings::LineCode> lines;
  uint32_t registers = 0;
  bool hasBarrier = false;
  /// By where an instruction's mnemonic starts in the text of the PTX.
  std::unordered_map<uint32_t, uint32_t> stepAt;
};

Result<Listing> listKernel(const ptx::Module& module, const ptx::Function& kernel);

}  // namespace heddle::profile
