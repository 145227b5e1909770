#include "device/execute/block_scheduler.h"

#include <fmt/format.h>

#include <span>
#include <utility>

namespace heddle::device {
namespace {

using abi::Sync;

/// Digests of disjoint sets of lanes add up to that of their union, so it does not matter how they were batched.
uint64_t digestOf(uint32_t warp, uint32_t lanes, uint32_t point) {
  return (((uint64_t{point} << 5 | warp) * 0x9e37'79b9'7f4a'7c15) >> 7 | 1) * lanes;
}

}  // namespace

uint32_t BlockScheduler::Warp::lanesAt(Sync sync) const {
  uint32_t lanes = 0;
  for (const Group& group : std::span(groups.data(), groupCount)) lanes |= group.sync == sync ? group.lanes : 0;
  return lanes;
}

void BlockScheduler::start(uint32_t threads, uint64_t* exchange, uint32_t exchangeWords) {
  exchange_ = exchange;
  exchangeWords_ = exchangeWords;
  liveWarps_ = readyWarps_ = lowBits((threads + abi::kWarpSize - 1) / abi::kWarpSize);
  current_ = pollingWarps_ = 0;
  round_ = lastRound_ = 0;
  for (const uint32_t barrier : Bits(std::exchange(usedBarriers_, 0))) barriers_[barrier] = {};
  for (const uint32_t index : Bits(liveWarps_)) {
    Warp& warp = warps_[index];
    warp.live = warp.ready = lowBits(threads - index * abi::kWarpSize);
    warp.polling = warp.atBarrier = warp.atCollective = warp.blocked = warp.arrivedInCluster = warp.mayPassCluster = 0;
    warp.groups[0] = {warp.live, 0, Sync::Step};
    warp.groupCount = 1;
  }
}

Batch BlockScheduler::next() {
  if (readyWarps_ == 0) return {};
  if (random_ != 0) [[unlikely]] {
    random_ = mixBits(random_) | 1;
    uint32_t rest = readyWarps_;
    for (uint64_t skipped = (random_ >> 32) % std::popcount(rest); skipped > 0; --skipped) rest &= rest - 1;
    current_ = std::countr_zero(rest);
  }
  current_ = (current_ + std::countr_zero(std::rotr(readyWarps_, current_))) % kMaxWarps;
  Warp& warp = warps_[current_];
  Group* earliest = nullptr;
  for (Group& group : std::span(warp.groups.data(), warp.groupCount)) {
    if ((group.lanes & warp.ready) != 0 && (earliest == nullptr || group.point < earliest->point)) earliest = &group;
  }
  const Batch batch = {current_, earliest->lanes & warp.ready, warp.live, earliest->point, earliest->sync};
  warp.ready &= ~batch.lanes;
  earliest->lanes &= ~batch.lanes;
  // A copy onto itself would wait for every store of the last batch.
  if (earliest->lanes == 0 && earliest != &warp.groups[--warp.groupCount]) *earliest = warp.groups[warp.groupCount];
  if (batch.sync == Sync::ActiveMask) wordsOf(current_).fill(0, batch.lanes, batch.lanes);
  return batch;
}

void BlockScheduler::park(uint32_t index, uint32_t lanes, uint32_t point, Sync sync) {
  if (lanes == 0) return;
  Warp& warp = warps_[index];
  uint32_t slot = 0;
  while (slot < warp.groupCount && (warp.groups[slot].point != point || warp.groups[slot].sync != sync)) ++slot;
  if (slot == warp.groupCount) warp.groups[warp.groupCount++] = {0, point, sync};
  warp.groups[slot].lanes |= lanes;

  switch (abi::kindOf(sync)) {
    case abi::SyncKind::BlockBarrier:
    case abi::SyncKind::NamedBarrier:
      warp.atBarrier |= lanes;
      break;
    case abi::SyncKind::Collective:
      warp.atCollective |= lanes;
      break;
    case abi::SyncKind::Poll:
      warp.polling |= lanes;
      pollingWarps_ |= bitAt(index);
      round_ += digestOf(index, lanes, point);
      break;
    case abi::SyncKind::Warpgroup:
      warp.blocked |= lanes;
      break;
    case abi::SyncKind::Mbarrier:
    case abi::SyncKind::ClusterBarrier: {
      const bool isPhase = sync == Sync::Phase;
      const uint32_t passing = isPhase ? server_.passPhase(index, lanes) : lanes & warp.mayPassCluster;
      if (!isPhase) warp.mayPassCluster &= ~passing;
      warp.ready |= passing;
      warp.blocked |= lanes & ~passing;
      break;
    }
    case abi::SyncKind::HandOver:
      handsOver_ = true;
      [[fallthrough]];
    case abi::SyncKind::Convergence:
      warp.ready |= lanes;
      break;
  }
}

void BlockScheduler::finish(const Batch& batch, uint32_t taken) {
  Warp& warp = warps_[batch.warp];
  park(batch.warp, batch.lanes & ~taken, batch.point, batch.sync == Sync::ActiveMask ? batch.sync : Sync::Step);
  const uint32_t exited = warp.live & ~(warp.ready | warp.polling | warp.atBarrier | warp.atCollective | warp.blocked);
  warp.live &= ~exited;
  round_ += digestOf(batch.warp, exited, 0);

  if (warp.atCollective != 0) completeCollectives(batch.warp);
  if (warp.blocked != 0 && blockedAt(batch.warp, Sync::WarpgroupTiles) == warp.live)
    completeWarpgroup(batch.warp / kWarpgroupWarps * kWarpgroupWarps);
  if (std::exchange(handsOver_, false) && warp.ready == warp.lanesAt(Sync::HandOver))
    current_ = (current_ + 1) % kMaxWarps;
  if (warp.ready != 0) return;
  readyWarps_ &= ~bitAt(batch.warp);
  if (warp.live == 0) {
    liveWarps_ &= ~bitAt(batch.warp);
    for (const uint32_t barrier : Bits(usedBarriers_)) releaseIfComplete(barrier);
  } else if (warp.atBarrier == warp.live) {
    arriveAtBarrier(batch.warp);
  }
  current_ = (current_ + 1) % kMaxWarps;  // So that the first warp, not the last to arrive, goes on after a barrier.
}

void BlockScheduler::completeCollectives(uint32_t index) {
  Warp& warp = warps_[index];
  const WarpWords words = wordsOf(index);
  for (const Group& group : std::span(warp.groups.data(), warp.groupCount)) {
    uint32_t undecided = group.lanes & warp.atCollective;
    while (undecided != 0) {
      const uint64_t mask = words(0, std::countr_zero(undecided));
      const uint32_t arrived = words.matching(0, warp.lanesAt(group.sync) & warp.atCollective, mask);
      undecided &= ~arrived;
      if ((mask & warp.live & ~arrived) != 0) continue;
      server_.collect(index, arrived, group.sync);
      warp.atCollective &= ~arrived;
      warp.ready |= arrived;
    }
  }
}

void BlockScheduler::unblock(uint32_t index, uint32_t lanes) {
  if (lanes == 0) return;
  warps_[index].blocked &= ~lanes;
  warps_[index].ready |= lanes;
  readyWarps_ |= bitAt(index);
}

void BlockScheduler::completeWarpgroup(uint32_t first) {
  const uint32_t members = lowBits(kWarpgroupWarps) << first;
  if ((liveWarps_ & members) != members) return;
  for (const uint32_t index : Bits(members)) {
    if (blockedAt(index, Sync::WarpgroupTiles) != warps_[index].live) return;
  }
  server_.takeWarpgroupSteps(first);
  for (const uint32_t index : Bits(members)) unblock(index, warps_[index].live);
}

bool BlockScheduler::awaitsPhase() const {
  return awaitsPhaseOf([](uint32_t) { return true; });
}

bool BlockScheduler::awaitsPhaseOf(const std::function<bool(uint32_t)>& test) const {
  for (const uint32_t index : Bits(liveWarps_)) {
    for (const uint32_t lane : Bits(blockedAt(index, Sync::Phase))) {
      if (test(wordsOf(index)(0, lane))) return true;
    }
  }
  return false;
}

void BlockScheduler::passPhases() {
  for (const uint32_t index : Bits(liveWarps_)) {
    if (const uint32_t lanes = blockedAt(index, Sync::Phase); lanes != 0)
      unblock(index, server_.passPhase(index, lanes));
  }
}

void BlockScheduler::timeOutPhases() {
  for (const uint32_t index : Bits(liveWarps_)) {
    const uint32_t lanes = blockedAt(index, Sync::Phase);
    wordsOf(index).fill(0, lanes, 0);
    unblock(index, lanes);
  }
}

bool BlockScheduler::hasArrivedInCluster() const {
  for (const uint32_t index : Bits(liveWarps_)) {
    if ((warps_[index].live & ~warps_[index].arrivedInCluster) != 0) return false;
  }
  return true;
}

bool BlockScheduler::passClusterBarrier() {
  for (const uint32_t index : Bits(liveWarps_)) {
    const uint32_t waiting = blockedAt(index, Sync::ClusterWait);
    warps_[index].mayPassCluster = std::exchange(warps_[index].arrivedInCluster, 0) & ~waiting;
    unblock(index, waiting);
  }
  return liveWarps_ != 0;
}

void BlockScheduler::arriveAtBarrier(uint32_t index) {
  Warp& warp = warps_[index];
  uint32_t id = 0;
  uint32_t threads = 0;
  uint32_t truths = 0;
  uint32_t passing = 0;
  if (warp.lanesAt(Sync::Barrier) != warp.live) {
    const WarpWords words = wordsOf(index);
    const uint32_t counting = warp.lanesAt(Sync::BarrierCount);
    const uint32_t waiting = warp.lanesAt(Sync::NamedBarrier);
    passing = warp.lanesAt(Sync::NamedArrive);
    if (const uint32_t named = waiting | passing; named != 0) {
      const uint32_t first = std::countr_zero(named);
      id = words(0, first) % kBarriers;
      threads = words(1, first);
      // Lanes at different barriers wait for each other for ever.
      if (words.matching(0, named, words(0, first)) != (id == 0 ? named : warp.live)) return;
    }
    truths = std::popcount((counting ^ words.matching(0, counting, 0)) | (waiting ^ words.matching(2, waiting, 0)));
  }

  Barrier& barrier = barriers_[id];
  usedBarriers_ |= bitAt(id);
  barrier.expected = (threads + abi::kWarpSize - 1) / abi::kWarpSize;
  barrier.truths += truths;
  ++barrier.arrivals;
  if (passing == warp.live) {
    warp.ready = std::exchange(warp.atBarrier, 0);
    readyWarps_ |= bitAt(index);
  } else {
    barrier.waitingWarps |= bitAt(index);
  }
  releaseIfComplete(id);
}

void BlockScheduler::releaseIfComplete(uint32_t id) {
  Barrier& barrier = barriers_[id];
  if (barrier.expected == 0 ? barrier.waitingWarps != liveWarps_ : barrier.arrivals < barrier.expected) return;
  for (const uint32_t index : Bits(barrier.waitingWarps)) {
    Warp& warp = warps_[index];
    warp.ready = std::exchange(warp.atBarrier, 0);
    wordsOf(index).fill(0, warp.live & ~warp.lanesAt(Sync::Barrier), barrier.truths);
  }
  readyWarps_ |= barrier.waitingWarps;
  barrier = {};
  usedBarriers_ &= ~bitAt(id);
}

bool BlockScheduler::wakePollers() {
  for (const uint32_t index : Bits(pollingWarps_)) warps_[index].ready |= std::exchange(warps_[index].polling, 0);
  readyWarps_ |= std::exchange(pollingWarps_, 0);
  const bool changed = round_ != lastRound_;
  lastRound_ = std::exchange(round_, 0);
  return changed;
}

std::vector<Wait> BlockScheduler::waits() const {
  std::vector<Wait> all;
  for (const uint32_t index : Bits(liveWarps_)) {
    for (const Group& group : std::span(warps_[index].groups.data(), warps_[index].groupCount)) {
      all.push_back(
          {index, group.lanes, group.sync,
           group.sync == Sync::Phase ? static_cast<uint32_t>(wordsOf(index)(0, std::countr_zero(group.lanes))) : 0});
    }
  }
  return all;
}

std::string BlockScheduler::describeWaits() const {
  constexpr uint32_t kMaxClauses = 4;
  std::string text;
  uint32_t clauses = 0;
  for (const uint32_t index : Bits(liveWarps_)) {
    const Warp& warp = warps_[index];
    for (const Group& group : std::span(warp.groups.data(), warp.groupCount)) {
      if (++clauses > kMaxClauses) return text + "; and more";
      const auto word = [&](uint32_t which) { return wordsOf(index)(which, std::countr_zero(group.lanes)); };
      text += fmt::format("{}lanes {:#010x} of warp {} wait at ", text.empty() ? "" : "; ", group.lanes, index);
      if (abi::isCollective(group.sync)) {
        text += fmt::format("a warp operation with the mask {:#010x}", word(0));
      } else if (group.sync == Sync::Phase) {
        text += server_.describePhase(index, std::countr_zero(group.lanes));
      } else if (group.sync == Sync::ClusterWait) {
        text += "the cluster's barrier";
      } else if (group.sync == Sync::WarpgroupTiles) {
        text += "a wgmma, for the rest of their warpgroup";
      } else if (abi::kindOf(group.sync) == abi::SyncKind::BlockBarrier) {
        text += "__syncthreads()";
      } else {
        text += fmt::format("barrier {} for {} threads", word(0), word(1) == 0 ? "all" : fmt::to_string(word(1)));
      }
    }
  }
  return text;
}

}  // namespace heddle::device
