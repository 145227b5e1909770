#include "tools/profile/warm_cache.h"

#include <algorithm>

namespace heddle::profile {

double WarmCache::use(std::vector<Use> uses, double traffic) {
  // Of the capacity. An H100 keeps all of what comes round again within the first, and none past the second.
  constexpr double kAllKept = 0.62, kNoneKept = 0.88;
  constexpr size_t kMostHeld = 256;
  double whole = 0;
  for (const Use& one : uses) whole += one.bytes;
  const double touched = std::min(whole, traffic);
  if (touched <= 0) return 0;
  for (Use& one : uses) one.bytes *= touched / whole;
  const size_t used = uses.size();
  double distance = touched, found = 0;
  for (const Use& old : held_) {
    const auto again = std::ranges::find(uses.begin(), uses.begin() + used, old.allocation, &Use::allocation);
    if (again != uses.begin() + used) {
      const double kept = std::clamp((kNoneKept - distance / capacity_) / (kNoneKept - kAllKept), 0.0, 1.0);
      found += kept * std::min(again->bytes, old.bytes);
    } else if ((distance += old.bytes) < capacity_ && uses.size() < kMostHeld) {
      uses.push_back(old);
    }
  }
  held_ = std::move(uses);
  return found / touched;
}

}  // namespace heddle::profile
