// What the profiler keeps about one kernel, and how a finished launch of it becomes a measurement.
#pragma once

#include <map>
#include <unordered_map>

#include "device/observe/observer.h"
#include "tools/findings/profile.h"
#include "tools/profile/workload.h"

namespace heddle::profile {

/// What a launch or other work would take if the L2 cache held all its data, and the bytes that it moves there.
struct Warmth {
  double time = 0;
  double traffic = 0;
};

class ProfiledKernel {
 public:
  /// Where a launch's measurement lies in the results.
  struct Entry {
    uint64_t index;
    double time;
    Warmth warmth;
  };

  ProfiledKernel(const device::Function& function, Listing listing, bool wantsDetails);

  const Listing& listing() const { return listing_; }
  /// For one compiled version of the kernel.
  const SiteMap& sitesOf(const abi::ProbeTable& probes);

  /// The entry of an earlier launch that had the same shape and the same counts.
  Entry* findSame(uint64_t key);
  void remember(uint64_t key, Entry entry);

  findings::Measurement measure(const device::LaunchShape& shape, const SiteMap& sites, Tally& tally, Warmth& warmth);

  /// The warp instructions of its launches so far.
  double work = 0;

 private:
  std::vector<CacheOutcome> cacheOutcomes(const SiteMap& sites, const Placement& placement, Tally& tally);

  /// Of the latest launch in which every block was watched.
  struct Replay {
    const SiteMap* sites = nullptr;
    uint64_t blocks = 0;
    std::vector<CacheOutcome> outcomes;
  };

  const device::Model& model_;
  Listing listing_;
  findings::Measurement common_;
  std::map<const abi::ProbeTable*, SiteMap> versions_;
  std::unordered_map<uint64_t, Entry> entries_;
  Replay replay_;
  bool wantsDetails_;
  uint32_t detailed_ = 0;
  double slowestDetailed_ = 0;
};

}  // namespace heddle::profile
