// Checks the loads, stores and atomics of one worker's blocks.
#pragma once

#include "tools/check/memory/quick_access.h"
#include "tools/check/races/races.h"

namespace heddle::check {

class Accesses {
 public:
  Accesses(LaunchCheck& launch, BlockOrder& order, const Waits& waits, Witness& witness);

  /// For abi::ProbeSink.
  const abi::PassRange* ranges() const { return ranges_.data(); }
  /// `shared` is the block's window.
  void startBlock(const std::byte* shared);
  void passBarrier() {
    if (!sharedIsWritten_) findWrittenShared();
  }
  /// Which bytes of the block's shared memory have been written.
  std::span<uint8_t> sharedMarks() const;

  [[gnu::always_inline]] void check(const abi::Probe& probe) {
    const SiteState& state = stateOf(probe.site);
    uint32_t lanes = probe.lanes;
    if (state.quick != nullptr) lanes = state.quick(probe, state, order_.horizon(probe.warp, state.isShared));
    if (lanes != 0) checkSlowly(probe, lanes);
  }

  /// What the probes that follow belong to.
  void setStage(Stage stage) { stageStart_ = static_cast<size_t>(stage) * launch_.table().siteCount; }
  /// One thread's access, to the shared memory of this block or of another in its cluster. The address is `owner`'s.
  void checkShared(const abi::Probe& probe, const LaneAccess& access, Accesses& owner);
  /// For a bulk operation: tests the bounds and whether it is written, and gives its region if it has a good one.
  const Region* checkSpan(const LaneAccess& access, uint64_t bytes, Accesses& owner);
  /// `offset` lies outside the object, which the site's pointer came from this time.
  void noteStray(const LaneAccess& access, uint32_t object);
  /// Null if no variable is there.
  Region* sharedAt(uint64_t address);
  const Races& races() const { return races_; }
  Races& races() { return races_; }

  void onMalloc(const abi::Probe& probe);
  void onFree(const abi::Probe& probe);

 private:
  void checkSlowly(const abi::Probe& probe, uint32_t lanes);
  void checkWithin(const abi::Probe& probe, const LaneAccess& access, const Region& region, const std::byte* shared);
  void checkLocal(const LaneAccess& access);
  SiteState& stateOf(uint32_t site) { return states_[stageStart_ + site]; }
  /// The region that the access is good in. Otherwise it notes why there is none.
  Region* locateShared(const LaneAccess& access, Accesses& owner);
  Region* locateGlobal(const LaneAccess& access);
  Region* globalAt(uint64_t address);
  void enter(uint32_t site, Region& region);
  void checkWritten(const LaneAccess& access, const Region& region);
  void findWrittenShared();
  const abi::ProbeSite& siteOf(const LaneAccess& access) const { return launch_.table().sites[access.site]; }

  LaunchCheck& launch_;
  BlockOrder& order_;
  Witness& witness_;
  Races races_;
  std::vector<SiteState> states_;  // By stage, and then by site.
  size_t stageStart_ = 0;
  std::vector<abi::PassRange> ranges_;

  const std::byte* shared_ = nullptr;
  std::vector<Region> sharedRegions_;  // By their objects.
  std::vector<std::pair<uint32_t, const Region*>> sharedRanges_;
  Zeroed<uint8_t> sharedMarks_;
  CellArrays sharedCells_;
  bool sharedIsWritten_ = false;

  std::array<Region*, 8> recentRegions_ = {};
  size_t nextRecent_ = 0;
};

}  // namespace heddle::check
