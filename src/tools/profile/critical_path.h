// How long a block takes when it has a multiprocessor to itself.
#pragma once

#include <span>

#include "tools/profile/workload.h"

namespace heddle::profile {

/// In cycles, for each time that a warp takes the step.
struct StepTiming {
  float latency = 0;
  float l1Cycles = 0;  ///< For which it keeps the L1 cache, or shared memory, from other warps.
};

/// In cycles, for an average block. `timings` has one for each step. Within a stretch, an instruction starts as soon
/// as its operands and the order of accesses allow, as ptxas would schedule it. Barriers keep a block's warps in the
/// same phase, so they then also wait for each other's use of the pipes.
double criticalPath(const Workload& work, std::span<const StepTiming> timings);

}  // namespace heddle::profile
