// Turns a block's probes into a Tally. This is where a profiled run spends its time.
#pragma once

#include <array>
#include <cstdint>

#include "device/observe/async_events.h"
#include "tools/profile/tally.h"

namespace heddle::profile {

struct CounterScratch;

/// It stays with the thread that makes it.
class BlockCounter {
 public:
  BlockCounter(const Listing& listing, const SiteMap& sites, Tally& tally);

  /// `launch` is any number that no other launch has.
  void startBlock(uint64_t launch, uint64_t block, uint32_t warps);
  void endBlock();

  void count(const abi::Probe& probe) {
    const SiteMap::Site site = sites_.sites[probe.site];
    if (site.role == SiteMap::Site::Role::Access) return countAccess(site.index, probe);
    if (site.role == SiteMap::Site::Role::Reach) countReach(site.index, probe);
  }

  /// What was issued after the probe with this site.
  void countIssue(uint32_t site, const device::AsyncIssue& issue);

 private:
  /// Lanes that were last seen together, at the start of a stretch.
  struct Party {
    uint32_t lanes;
    uint32_t stretch : 31;
    uint32_t hasSplit : 1;
  };
  struct Warp {
    uint64_t weight;
    uint32_t moment;
    uint32_t partyCount;
    std::array<Party, abi::kWarpSize> parties;
  };

  void countAccess(uint32_t index, const abi::Probe& probe);
  void countReach(uint32_t stretch, const abi::Probe& probe);
  void takeFromParties(Warp& warp, const abi::Probe& probe);

  const Listing& listing_;
  const SiteMap& sites_;
  Tally& tally_;
  CounterScratch& scratch_;
  uint64_t block_ = 0;
  uint64_t salt_ = 0;
  uint32_t warpCount_ = 0;
  uint32_t bulkCopies_ = 0;
  std::array<Warp, 32> warps_;
};

}  // namespace heddle::profile
