// How long a warp takes when it has the GPU to itself.
#pragma once

#include <span>

#include "tools/profile/workload.h"

namespace heddle::profile {

/// In cycles, for an average block. `latencies` has one for each step. Within a stretch, an instruction starts as soon
/// as its operands and the order of accesses allow, as ptxas would schedule it.
double criticalPath(const Workload& work, std::span<const float> latencies);

}  // namespace heddle::profile
