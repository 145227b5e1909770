// Replays a sample of a launch's lines in the order in which a GPU would ask for them, through caches that start empty.
#pragma once

#include <vector>

#include "tools/profile/workload.h"

namespace heddle::profile {

/// One for each of SiteMap::accesses. It reorders the tally's trace.
std::vector<CacheOutcome> replayCaches(const device::Model& model, const SiteMap& sites, const Placement& placement,
                                       Tally& tally);

}  // namespace heddle::profile
