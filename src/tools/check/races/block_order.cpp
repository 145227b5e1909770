#include "tools/check/races/block_order.h"

#include <algorithm>

#include "device/execute/lanes.h"
#include "device/memory/address.h"

namespace heddle::check {

using device::bitAt;
using device::Bits;

void BlockOrder::startBlock(uint32_t block) {
  block_ = block;
  // The blocks of a launch are much alike.
  takeTicks(std::exchange(used_, 0) + 1);
  barrier_ = now_;
  untoldLanes_ = {};
  observations_.clear();
  if (states_.empty()) return;
  states_.clear();
  hasFenced_ = false;
  knowingWarps_ = 0;
  fencers_ = {};
  anyFencer_ = {};
  known_ = nullptr;
  fences_ = {};
  found_ = {};
}

void BlockOrder::takeTicks(uint32_t count) {
  constexpr uint32_t kBatch = 1024, kMost = 1 << 16;
  count = device::roundUp(std::min(count, kMost), TickSource::kUnit);
  if (spareEnd_ - spare_ < count) {
    const Tick taken = ticks_.take(std::max(count, kBatch));
    isSound_ &= taken != 0;
    if (taken == 0) return void(now_ = first_);
    spare_ = taken;
    spareEnd_ = taken + std::max(count, kBatch);
  }
  now_ = first_ = spare_;
  end_ = spare_ += count;
  ticks_.assign(first_, count, {launch_.launch, block_});
}

void BlockOrder::advance() {
  ++used_;
  if (++now_ >= end_) takeTicks(4 * used_);
}

BlockOrder::Thread& BlockOrder::threadAt(uint32_t warp, uint32_t lane) {
  if (states_.empty()) states_.resize(device::roundUp(threads_, abi::kWarpSize));
  return states_[warp * abi::kWarpSize + lane];
}

void BlockOrder::passBarrier() {
  advance();
  barrier_ = now_;
  for (const uint32_t warp : Bits(std::exchange(knowingWarps_, 0))) {
    const Knowledge* last = nullptr;
    for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
      const Knowledge* known = std::exchange(threadAt(warp, lane).known, nullptr);
      if (known != nullptr && known != last) known_ = releases_.join(last = known, known_);
    }
  }
  for (const bool reachesGrid : {false, true}) {
    if (!std::exchange(anyFencer_[reachesGrid], false)) continue;
    fences_[reachesGrid] = {.block = barrier_, .ofBlock = known_};
    fencers_[reachesGrid] = {};
  }
}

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
  if (!states_.empty()) shareWithin(warp, members);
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

void BlockOrder::shareWithin(uint32_t warp, uint32_t members) {
  if ((knowingWarps_ & bitAt(warp)) != 0) {
    const Knowledge *all = nullptr, *last = nullptr;
    for (const uint32_t lane : Bits(members)) {
      const Knowledge* known = threadAt(warp, lane).known;
      if (known != nullptr && known != last) all = releases_.join(last = known, all);
    }
    for (const uint32_t lane : Bits(members)) threadAt(warp, lane).known = all;
  }
  for (const bool reachesGrid : {false, true}) {
    if ((fencers_[reachesGrid][warp] & members) == 0) continue;
    fencers_[reachesGrid][warp] &= ~members;
    for (const uint32_t lane : Bits(members)) {
      Thread& thread = threadAt(warp, lane);
      thread.fences[reachesGrid] = fencedNow(warp, thread);
    }
  }
}

Fenced BlockOrder::fencedNow(uint32_t warp, const Thread& thread) const {
  return {now_, std::max(warpSyncs_[warp], partialSyncs_[warp]), barrier_, thread.known, known_};
}

void BlockOrder::fence(uint32_t warp, uint32_t lanes, abi::Scope scope) {
  advance();
  hasFenced_ = true;
  for (const bool reachesGrid : {false, true}) {
    if (reachesGrid && scope == abi::Scope::Block) continue;
    fencers_[reachesGrid][warp] |= lanes;
    anyFencer_[reachesGrid] = true;
    for (const uint32_t lane : Bits(lanes)) {
      Thread& thread = threadAt(warp, lane);
      thread.fences[reachesGrid] = fencedNow(warp, thread);
    }
  }
}

void BlockOrder::release(uint32_t warp, uint32_t lanes, uint64_t flag, abi::Scope scope, bool isFence) {
  const bool mayReachGrid = scope != abi::Scope::Block;
  const auto releaseEach = [&](bool reachesGrid, auto fencedOf) {
    // Neighbouring lanes mostly have the same to release.
    Release batch = {.block = block_, .warp = warp, .reachesGrid = reachesGrid};
    for (const uint32_t lane : Bits(lanes)) {
      const Fenced fenced = fencedOf(threadAt(warp, lane));
      if (fenced.own == 0) continue;
      if (batch.lanes != 0 && fenced != batch.fenced) releases_.release(flag, batch), batch.lanes = 0;
      batch.fenced = fenced;
      batch.lanes |= bitAt(lane);
    }
    if (batch.lanes != 0) releases_.release(flag, batch);
  };
  if (isFence) {
    advance();
    releaseEach(mayReachGrid, [&](const Thread& thread) { return fencedNow(warp, thread); });
  }
  if (!hasFenced_) return;
  releaseEach(mayReachGrid, [](const Thread& thread) { return thread.fences[1]; });
  releaseEach(false,
              [](const Thread& thread) { return thread.fences[0] != thread.fences[1] ? thread.fences[0] : Fenced(); });
  if (fences_[1].block != 0) releases_.release(flag, {fences_[1], block_, 0, 0, mayReachGrid});
  if (fences_[0] != fences_[1]) releases_.release(flag, {fences_[0], block_, 0, 0, false});
}

void BlockOrder::acquire(uint32_t warp, uint32_t lanes, uint64_t flag, abi::Scope scope) {
  if (releases_.isEmpty()) return;
  const Knowledge *before = nullptr, *after = nullptr;
  for (const uint32_t lane : Bits(lanes)) {
    Thread& thread = threadAt(warp, lane);
    if (after == nullptr || thread.known != before) {
      after = releases_.acquire(flag, block_, scope != abi::Scope::Block, before = thread.known);
      if (after == nullptr) return;
    }
    thread.known = after;
    knowingWarps_ |= bitAt(warp);
  }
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

BlockOrder::Relation BlockOrder::relate(Cell earlier, uint32_t thread, bool isShared) {
  const Tick tick = tickOf(earlier);
  const uint32_t block = blockOf(earlier, isShared), other = threadOf(earlier), warp = thread / abi::kWarpSize;
  const Relation ordered = {Releases::Answer::Ordered, block};
  if (block == block_ && (tick < barrier_ || other == thread)) return ordered;
  if (block == block_ && other / abi::kWarpSize == warp) {
    if (tick < warpSyncs_[warp]) return ordered;
    if (warp < laneTicks_.size() && tick < laneTicks_[warp][thread % abi::kWarpSize][other % abi::kWarpSize])
      return ordered;
  }
  if (states_.empty()) return {Releases::Answer::Unordered, block};

  const Knowledge* own = states_[thread].known;
  Found& found = found_[block % found_.size()];
  if (found.block == block && tick < found.before && (found.ofThread == nullptr || found.ofThread == own))
    return ordered;
  const Releases::Answer answer = releases_.find(earlier, block, own, known_);
  if (answer.wholeBlock > tick) found = {block, answer.wholeBlock, own};
  return {answer.kind, block};
}

}  // namespace heddle::check
