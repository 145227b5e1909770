#include "tools/check/waits/waits.h"

#include <algorithm>

#include "device/code/module.h"
#include "device/execute/lanes.h"

namespace heddle::check {

using findings::Finding;
using findings::Problem;

void Waits::gather(std::vector<Arrival>& groups, Arrival more) {
  const auto known = std::ranges::find(groups, more.site, &Arrival::site);
  if (known == groups.end()) return groups.push_back(more);
  known->firstThread = std::min(known->firstThread, more.firstThread);
  known->threads += more.threads;
}

void Waits::countArrivals() {
  for (uint32_t warp = 0; warp < counted_.size(); ++warp) {
    const uint32_t lanes = sink_.arrived[warp] & ~counted_[warp];
    if (lanes == 0) continue;
    counted_[warp] |= lanes;
    barriers_[warp] = sink_.barrier;
    gather(arrivals_, {sink_.barrier, warp * abi::kWarpSize + std::countr_zero(lanes),
                       static_cast<uint32_t>(std::popcount(lanes))});
  }
}

std::vector<findings::Event> Waits::eventsOf(const std::vector<Arrival>& groups) const {
  std::vector<findings::Event> events;
  for (const Arrival& group : groups) {
    findings::Event& event = events.emplace_back(witness_.eventOf({group.site, group.firstThread}));
    if (launch_.table().sites[group.site].kind == abi::ProbeKind::Issue) event.action = findings::Action::Wait;
    if (group.mbarrier != 0) event.operation = "mbarrier";
    if (event.action != findings::Action::Wait) event.action = findings::Action::Poll;
    event.threads = group.threads;
  }
  return events;
}

void Waits::compareBarriers() {
  countArrivals();
  // Warps that have different jobs meet at a numbered barrier from different places.
  std::erase_if(arrivals_, [&](const Arrival& arrival) {
    return launch_.table().sites[arrival.site].sync == static_cast<uint16_t>(abi::Sync::NamedBarrier);
  });
  if (arrivals_.size() > 1) {
    std::ranges::sort(arrivals_, {}, &Arrival::site);
    witness_.note({Problem::DifferentBarriers, arrivals_.front().site, arrivals_.back().site}, 1,
                  [&](Finding& finding) { finding.events = eventsOf(arrivals_); });
  }
  arrivals_.clear();
  counted_ = {};
}

void Waits::enterCollective(const abi::Probe& probe) {
  if (collectives_.empty()) collectives_.resize(device::roundUp(launch_.threads(), abi::kWarpSize));
  for (const uint32_t lane : device::Bits(probe.lanes)) {
    const uint32_t thread = probe.warp * abi::kWarpSize + lane;
    const auto mask = static_cast<uint32_t>(probe.value(lane));
    collectives_[thread] = {probe.site, mask};
    if ((mask & device::bitAt(lane)) != 0) continue;
    witness_.note({Problem::CallerNotInMask, probe.site}, 1, [&](Finding& finding) {
      finding.events = {witness_.eventOf({probe.site, thread})};
      finding.mask = mask;
      finding.activeLanes = probe.lanes;
    });
  }
}

void Waits::useAbsentLane(const abi::Probe& probe) {
  for (const uint32_t lane : device::Bits(probe.lanes)) {
    const auto site = static_cast<uint32_t>(probe.value(lane) / abi::kWarpSize);
    const uint32_t first = probe.warp * abi::kWarpSize;
    // The uses of one shuffle differ with the lanes that happen to be together, and are one mistake.
    witness_.note({Problem::AbsentSourceLane, site}, 1, [&](Finding& finding) {
      finding.events = {witness_.eventOf({site, first + lane})};
      finding.otherLane = probe.value(lane) % abi::kWarpSize;
      finding.activeLanes = device::lowBits(launch_.threads() - first) & ~device::bitAt(finding.otherLane);
      // A mask that was not told of named just the lanes that were there.
      const bool wasTold = !collectives_.empty() && collectives_[first + lane].site == site;
      finding.mask = wasTold ? collectives_[first + lane].mask : finding.activeLanes;
      finding.activeLanes &= finding.mask;
    });
  }
}

void Waits::noteMismatch(const device::Wait& wait, std::span<const device::Wait> all) {
  const uint32_t first = wait.warp * abi::kWarpSize, lane = std::countr_zero(wait.lanes);
  const Collective collective = collectives_[first + lane];
  uint32_t live = 0, agreeing = 0;
  for (const device::Wait& other : all) live |= other.warp == wait.warp ? other.lanes : 0;
  for (const uint32_t other : device::Bits(wait.lanes)) {
    if (collectives_[first + other].mask == collective.mask) agreeing |= device::bitAt(other);
  }
  witness_.note({Problem::MaskMismatch, collective.site}, std::popcount(wait.lanes), [&](Finding& finding) {
    finding.events = {witness_.eventOf({collective.site, first + lane})};
    finding.mask = collective.mask;
    finding.activeLanes = agreeing;
    finding.otherLane = std::countr_zero(collective.mask & live & ~agreeing) % abi::kWarpSize;
  });
}

void Waits::onDeadlock(std::span<const device::Wait> waits, const std::function<uint32_t(uint32_t)>& siteOfThread,
                       const std::function<void(Finding&, uint32_t)>& describeMbarrier) {
  countArrivals();
  uint32_t pollingWarps = 0;
  for (const device::Wait& wait : waits)
    pollingWarps |= abi::kindOf(wait.sync) == abi::SyncKind::Poll ? device::bitAt(wait.warp) : 0;
  std::vector<Arrival> groups;
  bool masksAreWrong = false;
  for (const device::Wait& wait : waits) {
    if (abi::isCollective(wait.sync)) {
      const auto waitsElsewhere = [&](const device::Wait& other) {
        return other.warp == wait.warp && other.mbarrier != 0;
      };
      if ((pollingWarps & device::bitAt(wait.warp)) != 0 || std::ranges::any_of(waits, waitsElsewhere) ||
          collectives_.empty())
        continue;
      noteMismatch(wait, waits);
      masksAreWrong = true;
    } else if (wait.sync == abi::Sync::Phase || wait.sync == abi::Sync::ClusterWait ||
               wait.sync == abi::Sync::WarpgroupTiles) {
      const uint32_t thread = wait.warp * abi::kWarpSize + std::countr_zero(wait.lanes);
      gather(groups, {siteOfThread(thread), thread, static_cast<uint32_t>(std::popcount(wait.lanes)), wait.mbarrier});
    } else if (abi::isBarrier(wait.sync) || hasPolled_) {
      gather(groups, {(abi::isBarrier(wait.sync) ? barriers_ : polls_)[wait.warp],
                      wait.warp * abi::kWarpSize + std::countr_zero(wait.lanes),
                      static_cast<uint32_t>(std::popcount(wait.lanes))});
    }
  }
  if (masksAreWrong) return;
  // Those at an mbarrier and those who poll come first: the others only wait for them.
  std::ranges::sort(groups, {}, [&](const Arrival& group) {
    return std::tuple(group.mbarrier == 0, launch_.table().sites[group.site].kind, group.site);
  });
  witness_.note({Problem::Deadlock, groups.empty() ? 0 : groups.front().site}, 1, [&](Finding& finding) {
    finding.events = eventsOf(groups);
    if (!groups.empty() && groups.front().mbarrier != 0) describeMbarrier(finding, groups.front().mbarrier);
    const abi::Launch& frame = launch_.frame();
    const uint64_t resident =
        launch_.function().occupancy(launch_.threads(), frame.dynamicSharedBytes).blocksPerMultiprocessor *
        frame.multiprocessors;
    if (pollingWarps != 0 && resident < uint64_t{frame.grid.x} * frame.grid.y * frame.grid.z)
      finding.residentBlocks = resident;
  });
}

}  // namespace heddle::check
