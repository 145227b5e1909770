// Replays a sample of a launch's lines in the order in which a GPU would ask for them, through caches that start empty.
#pragma once

#include <vector>

#include "profile/workload.h"

namespace heddle::profile {

/// What becomes of the traffic of one access that its own block's use of the L1 cache does not catch.
struct CacheOutcome {
  double reachesL2 = 1;    ///< The rest was fetched by another block on the same multiprocessor.
  double dramSectors = 0;  ///< Read and written, for each sector.
  /// The shares of lines that are not there yet, even if another warp has asked for them.
  double waitsForL2 = 1;
  double waitsForDram = 0;
};

/// One for each of SiteMap::accesses.
std::vector<CacheOutcome> replayCaches(const device::Model& model, const SiteMap& sites, const Placement& placement,
                                       Tally& tally);

}  // namespace heddle::profile
