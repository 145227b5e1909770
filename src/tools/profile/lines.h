// A launch's counts, by source line and in all.
#pragma once

#include <vector>

#include "tools/findings/profile.h"
#include "tools/profile/tally.h"

namespace heddle::profile {

findings::Counters totalsOf(const Listing& listing, const SiteMap& sites, const Tally& tally);

/// One for each of Listing::lines, without its share of the time.
std::vector<findings::LineProfile> linesOf(const Listing& listing, const SiteMap& sites, const Tally& tally);

}  // namespace heddle::profile
