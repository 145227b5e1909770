#include "tools/check/races/races.h"

#include <cstring>

#include "abi/check_sites.h"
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

/// Libraries make an atomic on a byte of a loop on its word, which leaves the other bytes as they are.
bool mayServeNarrower(const abi::ProbeSite& site, const abi::ProbeSite& other) {
  return (site.flags & (abi::kCompares | +abi::ProbeSite::kFeedsAtomic)) != 0 && site.bytes == 4 && other.bytes < 4;
}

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
  const abi::Probe* probe;  // Null for a bulk copy.
  const LaneAccess access;
  const abi::ProbeSite& site;
  const Region& region;
  const std::byte* memory;  // Of the access.
  uint64_t thread;
  bool isShared;
  Horizon horizon;
  mutable bool isCounted = false;

  uint32_t warp() const { return thread / abi::kWarpSize; }
  uint32_t lane() const { return thread % abi::kWarpSize; }
};

void Races::check(const abi::Probe& probe, const LaneAccess& access, const Region& region, const std::byte* memory) {
  const abi::ProbeSite& site = sites_[access.site];
  const bool isShared = site.space == abi::Space::Shared;
  checkWords({&probe, access, site, region, memory, access.thread, isShared, order_.horizon(probe.warp, isShared)},
             site.bytes);
}

void Races::checkSpan(const LaneAccess& access, uint64_t bytes, const Region& region) {
  checkWords({nullptr, access, sites_[access.site], region, nullptr, access.thread, false,
              order_.horizon(access.thread / abi::kWarpSize, false)},
             bytes);
}

void Races::checkWords(const Attempt& attempt, uint64_t bytes) {
  if (attempt.access.site >= kMostCellSites || !order_.isSound()) return;
  const uint64_t begin = attempt.access.address - attempt.region.origin, end = begin + bytes;
  for (uint64_t word = begin / 4; word * 4 < end; ++word) {
    checkWord(attempt, word,
              makeCell(order_.now(), attempt.access.site, bytesOfWord(word, {begin, end}), attempt.thread));
  }
}

Cell Races::compareWithRun(const Attempt& attempt, uint64_t word, Cell run, Cell mine) {
  const abi::ProbeSite* site = attempt.horizon.isOver(run) ? nullptr : siteAt(run);
  if (site == nullptr || site->bytes >= 4) return run & ~kCellIsRun;
  Cell last = 0;
  for (uint32_t rest = bytesOf(run), back = 0; rest != 0; ++back) {
    const uint32_t bytes = rest & ~device::lowBits(std::max<int>(std::bit_width(rest) - site->bytes, 0));
    const Cell one = makeCell(tickOf(run), siteOf(run), bytes, threadOf(run) - back);
    compare(attempt, word, one, mine);
    if (back == 0) last = one;
    rest &= ~bytes;
  }
  return last;
}

void Races::checkWord(const Attempt& attempt, uint64_t word, Cell mine) {
  const Cells& cells = attempt.region.cells;
  const Horizon& horizon = attempt.horizon;
  const Cell whole = cells.write[word], recent = cells.recent[word];
  const bool isRun = (whole & kCellIsRun) != 0;
  const Cell write = isRun ? compareWithRun(attempt, word, whole, mine) : whole;
  if (!isRun) compare(attempt, word, write, mine);
  compare(attempt, word, recent, mine);
  if ((recent & kCellHasEarlier) != 0 && !horizon.isOver(recent)) compare(attempt, word, cells.earlier[word], mine);
  if (!writes(attempt.site)) return remember(attempt, word, mine);

  const abi::ProbeSite* before = horizon.isOver(write) ? nullptr : siteAt(write);

  if (before != nullptr && !isPlain(attempt.site)) {
    // Other atomics will not race with this one, but may with the plain write before it; and a later plain access by
    // this thread must still meet another's atomic.
    if (isPlain(*before) || !horizon.precedes(write, attempt.thread)) remember(attempt, word, write);
  } else if (before != nullptr && isPlain(*before) && (mine & kCellBytes) != kCellBytes) {
    mine = withNarrowWrite(whole, mine);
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
    const uint64_t rank = isPlain(*site) ? 2 : writes(*site) ? 1 : 0;
    return isImplied ? 0 : 1 + distance + rank * 2 * Horizon::kOtherBlock;
  };
  Cell kept = cells.recent[word];
  if ((kept & kCellHasEarlier) != 0 && !attempt.horizon.isOver(kept) && worth(cells.earlier[word]) > worth(kept))
    kept = cells.earlier[word];
  const bool keeps = worth(kept) != 0;
  if (keeps) cells.earlier[word] = kept;
  cells.recent[word] = added | (keeps ? kCellHasEarlier : 0);
}

bool Races::isOrdered(Cell earlier, uint32_t block, uint32_t thread) const {
  const abi::ProbeSite& site = *siteAt(earlier);
  if (abi::isAsynchronous(site)) {
    const bool isBulkWrite = site.space == abi::Space::Global && writes(site);
    return order_.isOrdered(earlier, block, thread, isBulkWrite ? Activity::BulkWrites : Activity::Accesses);
  }
  if (order_.isOrdered(earlier, block, thread)) return true;
  if (site.kind != abi::ProbeKind::Load || site.sync != static_cast<uint16_t>(abi::Sync::Tiles)) return false;
  // `ldmatrix` reads for its whole warp, so it is over once any lane has gone on.
  for (Cell lane = 0; lane < abi::kWarpSize; ++lane) {
    if (order_.isOrdered(earlier - earlier % abi::kWarpSize + lane, block, thread)) return true;
  }
  return false;
}

bool Races::mayRace(const Attempt& attempt, uint64_t word, Cell old, uint32_t oldBlock) const {
  const abi::ProbeSite &before = *siteAt(old), &site = attempt.site;
  if (mayServeNarrower(before, site) || mayServeNarrower(site, before)) return false;
  const bool isSameBlock = oldBlock == witness_.block();
  const bool isSameWarp = isSameBlock && threadOf(old) / abi::kWarpSize == attempt.warp();
  // The lanes of a warp may all issue one bulk copy.
  if (attempt.probe == nullptr && siteOf(old) == attempt.access.site && isSameWarp) return false;
  if (isPlain(before)) return true;
  if (isPlain(site)) {
    const uint64_t address = attempt.region.origin + word * 4;
    return isSameBlock || !order_.hasObserved(attempt.warp(), address - address % before.bytes);
  }
  if (before.order == abi::Order::Volatile && site.order == abi::Order::Volatile) {
    // Volatile stands in for a __syncwarp that is missing. Elsewhere it may be a flag, or what a flag guards.
    return isSameWarp || (writes(before) != writes(site) && !launch_.watchesFlags(site.space));
  }
  return !isSameBlock && (staysInBlock(before) || staysInBlock(site));
}

void Races::compare(const Attempt& attempt, uint64_t word, Cell old, Cell mine) {
  if ((old & mine & kCellBytes) == 0 || attempt.horizon.precedes(old, attempt.thread)) return;
  const abi::ProbeSite* before = siteAt(old);
  const abi::ProbeSite& site = attempt.site;
  if (before == nullptr || (!writes(*before) && !writes(site)) || !order_.isOfLaunch(old, attempt.isShared)) return;
  const uint32_t oldBlock = order_.blockOf(old, attempt.isShared);
  if (!mayRace(attempt, word, old, oldBlock) || isOrdered(old, oldBlock, attempt.thread)) return;
  const std::optional<Problem> problem = judge(attempt, old, oldBlock);
  if (!problem) return;

  const auto [first, second] = std::minmax({siteOf(old), attempt.access.site});
  const Tally::Key key = {*problem, first, second};
  const uint64_t count = std::exchange(attempt.isCounted, true) && witness_.find(key) != nullptr ? 0 : 1;
  const auto describe = [&](findings::Finding& finding) {
    const uint64_t at = attempt.region.origin + word * 4 + std::countr_zero(bytesOf(old & mine));
    finding.events = {
        witness_.eventOf({siteOf(old), threadOf(old), at - at % before->bytes}, oldBlock, attempt.region.start),
        witness_.eventOf({attempt.access.site, threadOf(mine), at - at % site.bytes}, witness_.block(),
                         attempt.region.start)};
    finding.object = witness_.objectOf(attempt.region);
    finding.ordering = orderingOf(attempt, old, oldBlock);
  };
  if (*problem == Problem::RaceWithCopy) {
    findings::Finding& finding = doubtful_[{key, threadOf(writes(site) ? old : mine)}];
    if (finding.events.empty()) finding.count = 0, describe(finding);
    finding.count += count;
    return;
  }
  if (*problem != Problem::OverwriteAfterFlag && witness_.find(key) == nullptr) launch_.workers().noteRace();
  witness_.note(key, count, describe);
}

void Races::endBlock() {
  for (auto& [whose, found] : doubtful_) {
    const auto [key, reader] = whose;
    if ((writers_[reader / abi::kWarpSize] & device::bitAt(reader % abi::kWarpSize)) == 0) continue;
    found.problem = key.problem;
    witness_.note(key, found.count, [&found = found](findings::Finding& finding) { finding = std::move(found); });
  }
  doubtful_.clear();
  writers_ = {};
}

std::optional<Problem> Races::judge(const Attempt& attempt, Cell old, uint32_t oldBlock) {
  const abi::ProbeSite &before = *siteAt(old), &site = attempt.site;
  if (abi::isAsynchronous(before) || abi::isAsynchronous(site)) return Problem::AsyncRace;
  const bool isSameBlock = oldBlock == witness_.block();
  const uint64_t address = attempt.access.address;
  const auto [first, second] = std::minmax({siteOf(old), attempt.access.site});
  const auto stores = [](const abi::ProbeSite& each) { return each.kind == abi::ProbeKind::Store; };
  Problem problem = Problem::Race;
  if (stores(before) && stores(site)) {
    const bool standsForLoad =
        !attempt.region.hasReaders && (abi::has(before, abi::kOfUpdate) || abi::has(site, abi::kOfUpdate));
    if (!standsForLoad && witness_.find({Problem::Race, first, second}) == nullptr &&
        writesSameValue(attempt, old, oldBlock))
      problem = Problem::SameValueRace;
    if (problem == Problem::SameValueRace && attempt.region.hasReaders) {
      agreeingAt(address, oldBlock, threadOf(old)) |= device::bitAt(threadOf(old) % abi::kWarpSize);
      uint32_t& lanes = agreeingAt(address, witness_.block(), attempt.thread);
      for (const uint32_t lane : device::Bits(attempt.probe->lanes))
        lanes |= attempt.probe->value(lane) == address ? device::bitAt(lane) : 0;
    }
  } else if ((stores(before) || stores(site)) && (!writes(before) || !writes(site)) &&
             hasAgreed(address, oldBlock, threadOf(old)) && hasAgreed(address, witness_.block(), attempt.thread) &&
             (stores(before) || writesSameValue(attempt, old, oldBlock))) {
    return std::nullopt;  // The reader has stored that value itself, and the stores have their warning.
  } else if (!isSameBlock && !writes(before) && isPlain(before) && waits_.hasPolled()) {
    problem = Problem::OverwriteAfterFlag;
  }
  if (!isSameBlock || launch_.described().language != findings::kTriton) return problem;
  return judgeWithinProgram(problem, launch_.table(), {siteOf(old), threadOf(old)},
                            {attempt.access.site, attempt.access.thread});
}

bool Races::hasAgreed(uint64_t address, uint32_t block, uint32_t thread) const {
  const auto found = agreeing_.find({address, block, thread / abi::kWarpSize});
  return found != agreeing_.end() && (found->second & device::bitAt(thread % abi::kWarpSize)) != 0;
}

Ordering Races::orderingOf(const Attempt& attempt, Cell old, uint32_t oldBlock) const {
  const abi::ProbeSite& before = *siteAt(old);
  if (abi::isAsynchronous(before) && writes(before) && order_.isOrdered(old, oldBlock, attempt.thread))
    return Ordering::NotAwaited;
  if (oldBlock == witness_.block() || attempt.isShared)
    return launch_.hasMbarriers() ? Ordering::ThroughMbarrier : Ordering::Nothing;
  if (staysInBlock(before) || staysInBlock(attempt.site)) return Ordering::NarrowScope;
  if (!waits_.hasPolled() || !isPlain(before) || !isPlain(attempt.site)) return Ordering::Nothing;
  return launch_.flagOrdering();
}

bool Races::writesSameValue(const Attempt& attempt, Cell old, uint32_t oldBlock) {
  const abi::Probe& probe = *attempt.probe;
  const uint32_t value = probe.stored[attempt.lane()], other = threadOf(old) % abi::kWarpSize;
  const bool isSameBlock = oldBlock == witness_.block();
  if (isSameBlock && siteOf(old) == probe.site && threadOf(old) / abi::kWarpSize == probe.warp &&
      (probe.lanes & device::bitAt(other)) != 0 && probe.value(other) == probe.value(attempt.lane())) {
    return probe.stored[other] == value;
  }
  const std::optional<uint32_t> coming =
      isSameBlock ? std::nullopt : witness_.progress().awaitStore(oldBlock, probe, attempt.lane());
  return (coming ? *coming : digestAt(attempt.memory, attempt.site.bytes)) == value;
}

}  // namespace heddle::check
