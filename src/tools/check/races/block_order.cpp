#include "tools/check/races/block_order.h"

#include <algorithm>

#include "device/execute/lanes.h"
#include "device/memory/address.h"

namespace heddle::check {
namespace {

using device::bitAt;
using device::Bits;

bool covers(const Clock& clock, Cell cell, uint32_t block, Activity activity) {
  const Tick tick = tickOf(cell);
  return (activity == Activity::Accesses && tick < clock.at(ofBlock(block))) ||
         tick < clock.at(ofWarp(block, activity, threadOf(cell) / abi::kWarpSize)) ||
         tick < clock.at(ofThread(block, activity, threadOf(cell)));
}

Extent extentOf(abi::Scope scope) { return scope == abi::Scope::Block ? Extent::Block : Extent::Grid; }

}  // namespace

void BlockOrder::startBlock(uint32_t block, std::optional<Tick> floor) {
  block_ = block;
  // The blocks of a launch are much alike.
  takeTicks(std::exchange(used_, 0) + 1);
  start_ = barrier_ = now_;
  sharedFloor_ = floor_ = floor.value_or(now_);
  untoldLanes_ = {};
  observations_.clear();
  if (states_.empty()) return;
  states_.clear();
  hasFenced_ = false;
  knowingWarps_ = 0;
  finishers_ = {};
  fencers_ = {};
  anyFencer_ = {};
  known_ = {};
  fences_ = {};
}

void BlockOrder::takeTicks(uint32_t count) {
  constexpr uint32_t kBatch = 1024, kMost = 1 << 16;
  count = device::roundUp(std::min(count, kMost), TickSource::kUnit);
  if (spareEnd_ - spare_ < count) {
    // Ticks that were left over would lie below the floor of the next cluster.
    const uint32_t wanted = isInCluster_ ? count : std::max(count, kBatch);
    const Tick taken = ticks_.take(wanted);
    isSound_ &= taken != 0;
    if (taken == 0) return void(now_ = first_);
    spare_ = taken;
    spareEnd_ = taken + wanted;
  }
  now_ = first_ = spare_;
  end_ = spare_ += count;
  ticks_.assign(first_, count, {launch_.launch, block_});
}

Tick BlockOrder::advance() {
  ++used_;
  if (++now_ >= end_) takeTicks(4 * used_);
  return now_;
}

BlockOrder::Thread& BlockOrder::threadAt(uint32_t warp, uint32_t lane) {
  if (states_.empty()) states_.resize(device::roundUp(threads_, abi::kWarpSize));
  return states_[warp * abi::kWarpSize + lane];
}

template <class Change>
void BlockOrder::update(uint32_t warp, uint32_t lanes, Change change) {
  std::optional<Knowledge> before;
  Knowledge after;
  for (const uint32_t lane : Bits(lanes)) {
    Knowledge& known = threadAt(warp, lane).known;
    if (known != before) {
      before = after = known;
      change(after);
    }
    known = after;
  }
  knowingWarps_ |= bitAt(warp);
}

Knowledge BlockOrder::knownToAny(uint32_t warp, uint32_t lanes) {
  Knowledge all;
  if ((knowingWarps_ & bitAt(warp)) == 0) return all;
  tellFinished(warp, lanes);
  const Knowledge* last = nullptr;
  for (const uint32_t lane : Bits(lanes)) {
    const Knowledge& known = threadAt(warp, lane).known;
    if (last == nullptr || known != *last) all.join(*(last = &known));
  }
  return all;
}

void BlockOrder::raise(Clock& clock, Activity activity, uint32_t warp, uint32_t lanes, Tick tick) const {
  if (lanes == device::lowBits(threads_ - warp * abi::kWarpSize))
    return clock.raise(ofWarp(block_, activity, warp), tick);
  for (const uint32_t lane : Bits(lanes)) clock.raise(ofThread(block_, activity, warp * abi::kWarpSize + lane), tick);
}

void BlockOrder::finish(uint32_t thread, Activity activity, Tick before) {
  const uint32_t warp = thread / abi::kWarpSize, lane = thread % abi::kWarpSize;
  Tick& finished = threadAt(warp, lane).finished[static_cast<size_t>(activity)];
  finished = std::max(finished, before);
  finishers_[warp] |= bitAt(lane);
  knowingWarps_ |= bitAt(warp);
}

void BlockOrder::tellFinished(uint32_t warp, uint32_t lanes) {
  lanes &= finishers_[warp];
  finishers_[warp] &= ~lanes;
  while (lanes != 0) {
    const auto finished = threadAt(warp, std::countr_zero(lanes)).finished;
    uint32_t alike = 0;
    for (const uint32_t lane : Bits(lanes)) alike |= threadAt(warp, lane).finished == finished ? bitAt(lane) : 0;
    update(warp, alike, [&](Knowledge& known) {
      for (size_t activity = 0; activity < kActivities; ++activity) {
        if (finished[activity] != 0)
          raise(known.seen, static_cast<Activity>(activity), warp, alike, finished[activity]);
      }
    });
    lanes &= ~alike;
  }
}

void BlockOrder::passBarrier() {
  barrier_ = advance();
  if (!isInCluster_) sharedFloor_ = barrier_;
  for (const uint32_t warp : Bits(knowingWarps_)) {
    known_.join(knownToAny(warp, ~0U));
    for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) threadAt(warp, lane).known = {};
  }
  knowingWarps_ = 0;
  for (const bool reachesGrid : {false, true}) {
    if (!std::exchange(anyFencer_[reachesGrid], false)) continue;
    fences_[reachesGrid] = {.block = barrier_, .ofBlock = known_};
    fencers_[reachesGrid] = {};
  }
}

void BlockOrder::endBlock() { passBarrier(); }

void BlockOrder::syncWarp(uint32_t warp, uint32_t lanes, uint32_t members) {
  const bool isNew = (untoldLanes_[warp] & lanes) == 0;
  untoldLanes_[warp] = (untoldLanes_[warp] | (isNew ? members : 0)) & ~lanes;
  if (!isNew) return;
  advance();
  if (members == ~0U) {
    warpSyncs_[warp] = now_;
  } else {
    syncSomeLanes(warp, members);
  }
  if (states_.empty()) return;
  exchange(warp, members);
  shareFences(warp, members);
}

void BlockOrder::syncSomeLanes(uint32_t warp, uint32_t members) {
  if (laneTicks_.size() <= warp) laneTicks_.resize(warp + 1);
  LaneTicks& rows = laneTicks_[warp];
  std::array<Tick, abi::kWarpSize> all = {};
  for (const uint32_t member : Bits(members)) {
    for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) all[lane] = std::max(all[lane], rows[member][lane]);
  }
  for (const uint32_t member : Bits(members)) all[member] = now_;
  for (const uint32_t member : Bits(members)) rows[member] = all;
  partialSyncs_[warp] = now_;
}

void BlockOrder::exchange(uint32_t warp, uint32_t members) {
  if ((knowingWarps_ & bitAt(warp)) == 0) return;
  const Knowledge all = knownToAny(warp, members);
  for (const uint32_t lane : Bits(members)) threadAt(warp, lane).known = all;
}

void BlockOrder::shareFences(uint32_t warp, uint32_t members) {
  for (const bool reachesGrid : {false, true}) {
    if ((fencers_[reachesGrid][warp] & members) == 0) continue;
    fencers_[reachesGrid][warp] &= ~members;
    noteFence(warp, members, reachesGrid);
  }
}

BlockOrder::Fenced BlockOrder::fencedNow(uint32_t warp, uint32_t lanes, Knowledge known) const {
  const Tick common = std::max(warpSyncs_[warp], barrier_);
  if (partialSyncs_[warp] > common) {
    std::array<Tick, abi::kWarpSize> seen = {};
    for (const uint32_t lane : Bits(lanes))
      std::ranges::transform(seen, laneTicks_[warp][lane], seen.begin(), std::ranges::max);
    for (uint32_t rest = device::lowBits(threads_ - warp * abi::kWarpSize); rest != 0;) {
      const Tick tick = seen[std::countr_zero(rest)];
      uint32_t alike = 0;
      for (const uint32_t lane : Bits(rest)) alike |= seen[lane] == tick ? bitAt(lane) : 0;
      if (tick > common) raise(known.seen, Activity::Accesses, warp, alike, tick);
      rest &= ~alike;
    }
  }
  return {now_, warpSyncs_[warp], barrier_, std::move(known), known_};
}

void BlockOrder::noteFence(uint32_t warp, uint32_t lanes, bool reachesGrid) {
  const bool rowsDiffer = partialSyncs_[warp] > std::max(warpSyncs_[warp], barrier_);
  std::optional<uint32_t> last;
  for (const uint32_t lane : Bits(lanes)) {
    Thread& thread = threadAt(warp, lane);
    // Lanes that share a clock are released together.
    const bool isAsLast = last && threadAt(warp, *last).known == thread.known &&
                          (!rowsDiffer || laneTicks_[warp][*last] == laneTicks_[warp][lane]);
    thread.fences[reachesGrid] =
        isAsLast ? threadAt(warp, *last).fences[reachesGrid] : fencedNow(warp, bitAt(lane), thread.known);
    last = lane;
  }
}

Knowledge BlockOrder::knowledgeOf(const Fenced& fenced, uint32_t warp, uint32_t lanes) const {
  Knowledge all;
  all.seen.raise(ofBlock(block_), fenced.block);
  if (fenced.warp > fenced.block) all.seen.raise(ofWarp(block_, Activity::Accesses, warp), fenced.warp);
  if (lanes != 0) raise(all.seen, Activity::Accesses, warp, lanes, fenced.own);
  all.join(fenced.ofBlock);
  all.join(fenced.ofThread);
  return all;
}

Knowledge BlockOrder::publish(uint32_t warp, uint32_t lanes) {
  advance();
  return knowledgeOf(fencedNow(warp, lanes, knownToAny(warp, lanes)), warp, lanes);
}

void BlockOrder::learn(uint32_t warp, uint32_t lanes, const Knowledge& news) {
  update(warp, lanes, [&](Knowledge& known) { known.join(news); });
}

void BlockOrder::fenceProxy(uint32_t warp, uint32_t lanes) {
  learn(warp, lanes, {.proxied = publish(warp, lanes).seen});
}

void BlockOrder::fence(uint32_t warp, uint32_t lanes, abi::Scope scope) {
  advance();
  hasFenced_ = true;
  tellFinished(warp, lanes);
  for (const bool reachesGrid : {false, true}) {
    if (reachesGrid && scope == abi::Scope::Block) continue;
    fencers_[reachesGrid][warp] |= lanes;
    anyFencer_[reachesGrid] = true;
    noteFence(warp, lanes, reachesGrid);
  }
}

void BlockOrder::release(uint32_t warp, uint32_t lanes, uint64_t flag, abi::Scope scope, bool isFence) {
  // That says all that an earlier fence does.
  if (isFence) return releases_.release(flag, block_, extentOf(scope), publish(warp, lanes));
  for (const bool reachesGrid : {false, true}) {
    const auto isNews = [&](const Fences& fences) {
      return reachesGrid ? fences[1].block != 0 : fences[0] != fences[1];
    };
    Knowledge all = isNews(fences_) ? knowledgeOf(fences_[reachesGrid], warp, 0) : Knowledge();
    for (uint32_t rest = lanes; rest != 0;) {
      const Fences& fences = threadAt(warp, std::countr_zero(rest)).fences;
      uint32_t alike = 0;
      for (const uint32_t lane : Bits(rest)) alike |= threadAt(warp, lane).fences == fences ? bitAt(lane) : 0;
      if (isNews(fences)) all.join(knowledgeOf(fences[reachesGrid], warp, alike));
      rest &= ~alike;
    }
    if (all != Knowledge()) releases_.release(flag, block_, reachesGrid ? extentOf(scope) : Extent::Block, all);
  }
}

void BlockOrder::acquire(uint32_t warp, uint32_t lanes, uint64_t flag, abi::Scope scope) {
  update(warp, lanes, [&](Knowledge& known) { releases_.acquire(flag, block_, extentOf(scope), known); });
}

void BlockOrder::observe(uint32_t warp, uint64_t address) {
  constexpr size_t kMostObservations = 8;
  const auto known = std::ranges::find(observations_, address, &Observation::address);
  if (known != observations_.end()) return void(known->warps |= bitAt(warp));
  if (observations_.size() == kMostObservations) observations_.erase(observations_.begin());
  observations_.push_back({address, bitAt(warp), now_});
}

bool BlockOrder::hasObserved(uint32_t warp, uint64_t address) const {
  const auto known = std::ranges::find(observations_, address, &Observation::address);
  return known != observations_.end() && ((known->warps & bitAt(warp)) != 0 || known->first < barrier_);
}

bool BlockOrder::isOrdered(Cell earlier, uint32_t block, uint32_t thread, Activity activity) const {
  const Tick tick = tickOf(earlier);
  const uint32_t other = threadOf(earlier), warp = thread / abi::kWarpSize;
  if (block == block_ && activity == Activity::Accesses) {
    if (tick < barrier_ || other == thread) return true;
    const bool isSameWarp = other / abi::kWarpSize == warp;
    if (isSameWarp && tick < warpSyncs_[warp]) return true;
    if (isSameWarp && warp < laneTicks_.size() &&
        tick < laneTicks_[warp][thread % abi::kWarpSize][other % abi::kWarpSize])
      return true;
  }
  if (states_.empty()) return false;
  const Thread& own = states_[thread];
  if (block == block_ && other == thread && tick < own.finished[static_cast<size_t>(activity)]) return true;
  return covers(known_.seen, earlier, block, activity) || covers(own.known.seen, earlier, block, activity);
}

bool BlockOrder::isProxied(Cell earlier, uint32_t block, uint32_t thread) const {
  return !states_.empty() && (covers(known_.proxied, earlier, block, Activity::Accesses) ||
                              covers(states_[thread].known.proxied, earlier, block, Activity::Accesses));
}

}  // namespace heddle::check
