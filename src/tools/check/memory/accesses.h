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

  [[gnu::always_inline]] void check(const abi::Probe& probe) {
    const SiteState& state = states_[probe.site];
    uint32_t lanes = probe.lanes;
    if (state.quick != nullptr) lanes = state.quick(probe, state, order_.horizon(probe.warp, state.isShared));
    if (lanes != 0) checkSlowly(probe, lanes);
  }

  void markWritten(const device::Span& span);
  void onMalloc(const abi::Probe& probe);
  void onFree(const abi::Probe& probe);

 private:
  void checkSlowly(const abi::Probe& probe, uint32_t lanes);
  void checkLocal(const LaneAccess& access);
  /// The region that the access is good in. Otherwise it notes why there is none.
  Region* locateShared(const LaneAccess& access);
  Region* locateGlobal(const LaneAccess& access);
  Region* sharedAt(uint64_t address);
  Region* globalAt(uint64_t address);
  void enter(uint32_t site, Region& region);
  void checkWritten(const LaneAccess& access, const Region& region);
  void findWrittenShared();
  const abi::ProbeSite& siteOf(const LaneAccess& access) const { return launch_.table().sites[access.site]; }

  LaunchCheck& launch_;
  BlockOrder& order_;
  Witness& witness_;
  Races races_;
  std::vector<SiteState> states_;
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
