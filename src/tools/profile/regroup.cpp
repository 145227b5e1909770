#include "tools/profile/regroup.h"

#include <bit>

namespace heddle::profile {

void Regrouper::add(const abi::Probe& probe) {
  // Past this many, lanes that have not run yet are counted apart from those that have, rather than exhaust the memory.
  constexpr uint64_t kMostHeld = 1 << 20;
  if (probe.warp >= warps_.size()) {
    warps_.resize(probe.warp + 1);
    held_.resize(probe.warp + 1);
  }
  const uint32_t lane = std::countr_zero(probe.lanes);
  warps_[probe.warp][lane].push_back({probe.value(lane), probe.site});
  if (++held_[probe.warp] == kMostHeld) drainWarp(probe.warp);
}

void Regrouper::drain() {
  for (uint32_t warp = 0; warp < warps_.size(); ++warp) drainWarp(warp);
}

void Regrouper::drainWarp(uint32_t warp) {
  Lanes& lanes = warps_[warp];
  std::array<size_t, abi::kWarpSize> next = {};
  abi::Probe probe = {.stride = abi::Probe::kIrregular, .warp = warp};
  while (held_[warp] != 0) {
    uint64_t earliest = UINT64_MAX;
    for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
      if (next[lane] == lanes[lane].size()) continue;
      const Event& event = lanes[lane][next[lane]];
      const uint64_t position = uint64_t{sites_.ranks[event.site]} << 32 | event.site;
      if (position < earliest) probe.lanes = 0;
      earliest = std::min(earliest, position);
      if (position == earliest) probe.lanes |= 1U << lane;
      probe.values[lane] = event.address;
    }
    probe.site = static_cast<uint32_t>(earliest);
    counter_.count(probe);
    for (uint32_t rest = probe.lanes; rest != 0; rest &= rest - 1, --held_[warp]) ++next[std::countr_zero(rest)];
  }
  for (std::vector<Event>& events : lanes) events.clear();
}

}  // namespace heddle::profile
