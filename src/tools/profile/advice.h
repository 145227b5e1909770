// Finds what slows a launch, and asks the time model what curing each thing would gain.
#pragma once

#include <vector>

#include "tools/findings/profile.h"
#include "tools/profile/workload.h"

namespace heddle::profile {

/// The greatest gain first. `lines` are those of the listing.
std::vector<findings::Advice> advise(const Workload& work, const SiteMap& sites, const Tally& tally,
                                     const std::vector<findings::LineProfile>& lines);

}  // namespace heddle::profile
