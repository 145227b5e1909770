#include "tools/check/races/races.h"

#include <cstring>

#include "device/execute/lanes.h"
#include "tools/check/frameworks/kernels.h"

namespace heddle::check {
namespace {

using findings::Ordering;
using findings::Problem;

bool isPlain(const abi::ProbeSite& site) {
  return site.order == abi::Order::Weak && site.kind != abi::ProbeKind::Atomic &&
         (site.flags & abi::ProbeSite::kFeedsAtomic) == 0;
}

bool writes(const abi::ProbeSite& site) { return site.kind != abi::ProbeKind::Load; }

bool staysInBlock(const abi::ProbeSite& site) { return abi::hasScope(site.order) && site.scope == abi::Scope::Block; }

/// As Probe::stored has it.
uint32_t digestAt(const std::byte* memory, uint32_t bytes) {
  std::array<uint32_t, 8> words = {};
  std::memcpy(words.data(), memory, bytes);
  uint32_t digest = 0;
  for (const uint32_t word : words) digest ^= word;
  return digest;
}

}  // namespace

struct Races::Attempt {
  const abi::Probe& probe;
  const abi::ProbeSite& site;
  const Region& region;
  const std::byte* memory;  // Of the access.
  uint32_t lane;
  uint64_t thread;
  bool isShared;
  Horizon horizon;
  bool* isCounted;
};

void Races::check(const abi::Probe& probe, uint32_t lane, const Region& region, const std::byte* memory) {
  if (probe.site >= kMostCellSites || !order_.isSound()) return;
  const abi::ProbeSite& site = sites_[probe.site];
  const bool isShared = site.space == abi::Space::Shared;
  const uint64_t address = probe.value(lane), offset = address - region.origin;
  bool isCounted = false;
  const Attempt attempt = {probe,     site,
                           region,    memory + (address - region.start),
                           lane,      probe.warp * abi::kWarpSize + lane,
                           isShared,  order_.horizon(probe.warp, isShared),
                           &isCounted};
  const uint32_t bytes = (device::lowBits(site.bytes) << offset % 4) & kWholeWord;
  for (uint64_t word = offset / 4; word * 4 < offset + site.bytes; ++word) {
    checkWord(attempt, word, makeCell(order_.now(), probe.site, bytes, attempt.thread));
  }
}

void Races::checkWord(const Attempt& attempt, uint64_t word, Cell mine) {
  const Cells& cells = attempt.region.cells;
  const Horizon& horizon = attempt.horizon;
  const Cell write = cells.write[word], recent = cells.recent[word];
  compare(attempt, word, write, mine);
  compare(attempt, word, recent, mine);
  if ((recent & kCellHasEarlier) != 0 && !horizon.isOver(recent)) compare(attempt, word, cells.earlier[word], mine);
  if (!writes(attempt.site)) return remember(attempt, word, mine);

  const abi::ProbeSite* before = horizon.isOver(write) ? nullptr : siteAt(write);
  const bool isOwn = threadOf(write) == attempt.thread && horizon.precedes(write, attempt.thread);
  if (before != nullptr && !isPlain(attempt.site)) {
    // Other atomics will not race with this one, but may with the plain write before it; and a later plain access by
    // this thread must still meet another's atomic.
    if (isPlain(*before) || !horizon.precedes(write, attempt.thread)) remember(attempt, word, write);
  } else if (before != nullptr && isOwn && tickOf(write) == tickOf(mine) && isPlain(*before)) {
    mine |= write & kCellBytes;
  } else if (isPlain(attempt.site) && (mine & kCellBytes) == kCellBytes && !horizon.isOver(recent)) {
    cells.recent[word] = 0;
  }
  cells.write[word] = mine;
}

void Races::remember(const Attempt& attempt, uint64_t word, Cell added) const {
  const Cells& cells = attempt.region.cells;
  const abi::ProbeSite& addedSite = *siteAt(added);
  const auto worth = [&](Cell cell) -> uint64_t {
    const abi::ProbeSite* site = attempt.horizon.isOver(cell) ? nullptr : siteAt(cell);
    if (site == nullptr) return 0;
    const uint64_t distance = attempt.horizon.distance(cell, attempt.thread);
    const bool isImplied =
        distance == 0 && (isPlain(addedSite) || !isPlain(*site)) && (cell & ~added & kCellBytes) == 0;
    return isImplied ? 0 : 1 + distance + (isPlain(*site) ? 8 : writes(*site) ? 4 : 0);
  };
  Cell kept = cells.recent[word];
  if ((kept & kCellHasEarlier) != 0 && !attempt.horizon.isOver(kept) && worth(cells.earlier[word]) > worth(kept))
    kept = cells.earlier[word];
  const bool keeps = worth(kept) != 0;
  if (keeps) cells.earlier[word] = kept;
  cells.recent[word] = added | (keeps ? kCellHasEarlier : 0);
}

void Races::compare(const Attempt& attempt, uint64_t word, Cell old, Cell mine) {
  if ((old & mine & kCellBytes) == 0 || attempt.horizon.precedes(old, attempt.thread)) return;
  const abi::ProbeSite* before = siteAt(old);
  const abi::ProbeSite& site = attempt.site;
  if (before == nullptr || (!writes(*before) && !writes(site)) || !order_.isOfLaunch(old, attempt.isShared)) return;

  const uint32_t oldBlock = order_.blockOf(old, attempt.isShared);
  const bool isSameBlock = oldBlock == witness_.block(), areStrong = !isPlain(*before) && !isPlain(site);
  if (areStrong) {
    // Between the lanes of a warp, volatile only stands in for a __syncwarp that is missing.
    const bool countsOnLockstep = before->order == abi::Order::Volatile && site.order == abi::Order::Volatile &&
                                  threadOf(old) / abi::kWarpSize == attempt.probe.warp;
    if (isSameBlock ? !countsOnLockstep : !staysInBlock(*before) && !staysInBlock(site)) return;
  } else if (!isSameBlock && !isPlain(*before)) {
    const uint64_t address = attempt.region.origin + word * 4;
    if (order_.hasObserved(attempt.probe.warp, address - address % before->bytes)) return;
  } else if (!isSameBlock && !writes(*before) && waits_.hasPolled() && launch_.isInLibrary(siteOf(old))) {
    // Selecting in place, a tile overwrites the input of those before it once it has their counts. They need no fence,
    // since a count depends on what was read.
    return;
  }

  const uint32_t first = std::min(siteOf(old), attempt.probe.site), second = std::max(siteOf(old), attempt.probe.site);
  // A search that fails is slow, and the count of a race is rough in any case.
  constexpr uint64_t kEnoughToBeSure = 1000;
  const Tally::Entry* known = witness_.find({Problem::Race, first, second});
  Releases::Answer::Kind relation = Releases::Answer::Unordered;
  if (known == nullptr || known->finding.count < kEnoughToBeSure)
    relation = order_.relate(old, attempt.thread, attempt.isShared).kind;
  if (relation == Releases::Answer::Ordered) return;

  const bool areStores = before->kind == abi::ProbeKind::Store && site.kind == abi::ProbeKind::Store;
  const bool isHarmless = known == nullptr && areStores && writesSameValue(attempt, old, oldBlock);
  std::optional problem = isHarmless ? Problem::SameValueRace : Problem::Race;
  if (isSameBlock && launch_.described().language == findings::kTriton) {
    problem = judgeWithinProgram(*problem, launch_.table(), {siteOf(old), static_cast<uint32_t>(threadOf(old))},
                                 {attempt.probe.site, static_cast<uint32_t>(attempt.thread)});
    if (!problem) return;
  }
  const uint64_t count = std::exchange(*attempt.isCounted, true) && known != nullptr ? 0 : 1;
  witness_.note({*problem, first, second}, count, [&](findings::Finding& finding) {
    const uint64_t at =
        attempt.region.origin + word * 4 + std::countr_zero((old & mine & kCellBytes) >> kCellBytesShift);
    finding.events = {
        witness_.eventOf({siteOf(old), threadOf(old), at - at % before->bytes}, oldBlock, attempt.region.start),
        witness_.eventOf({attempt.probe.site, threadOf(mine), at - at % site.bytes}, witness_.block(),
                         attempt.region.start)};
    launch_.workers().noteRace();
    finding.object = witness_.objectOf(attempt.region);
    if (relation == Releases::Answer::OutOfScope || (areStrong && !isSameBlock)) {
      finding.ordering = Ordering::NarrowScope;
    } else if (waits_.hasPolled() && !isSameBlock && isPlain(*before) && isPlain(site)) {
      finding.ordering = Ordering::AtomicWithoutFence;
    }
  });
}

bool Races::writesSameValue(const Attempt& attempt, Cell old, uint32_t oldBlock) {
  const abi::Probe& probe = attempt.probe;
  const uint32_t value = probe.stored[attempt.lane], other = threadOf(old) % abi::kWarpSize;
  const bool isSameBlock = oldBlock == witness_.block();
  if (isSameBlock && siteOf(old) == probe.site && threadOf(old) / abi::kWarpSize == probe.warp &&
      (probe.lanes & device::bitAt(other)) != 0 && probe.value(other) == probe.value(attempt.lane)) {
    return probe.stored[other] == value;
  }
  const std::optional<uint32_t> coming =
      isSameBlock ? std::nullopt : witness_.progress().awaitStore(oldBlock, probe, attempt.lane);
  return (coming ? *coming : digestAt(attempt.memory, attempt.site.bytes)) == value;
}

}  // namespace heddle::check
