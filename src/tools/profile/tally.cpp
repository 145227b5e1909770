#include "tools/profile/tally.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <map>
#include <numeric>
#include <span>

namespace heddle::profile {
namespace {

constexpr size_t kMostCacheEvents = 1 << 15;
constexpr uint32_t kCoarsestLevel = 40;

constexpr std::array kAccessSums = {&AccessTally::requests,       &AccessTally::cost,           &AccessTally::ideal,
                                    &AccessTally::cycles,         &AccessTally::l2Lines,        &AccessTally::l2Sectors,
                                    &AccessTally::partialSectors, &AccessTally::scatteredLines, &AccessTally::passes,
                                    &AccessTally::lanes};

AccessKind kindOf(const abi::ProbeSite& site) {
  if (site.space == abi::Space::Local) return AccessKind::Local;
  if (site.space == abi::Space::Constant) return AccessKind::Constant;
  const AccessKind load = site.space == abi::Space::Shared ? AccessKind::SharedLoad : AccessKind::GlobalLoad;
  return static_cast<AccessKind>(static_cast<int>(load) + static_cast<int>(site.kind));
}

uint32_t weightOf(const Listing& listing, const Stretch& stretch) {
  constexpr uint32_t kTripToMemory = 300;
  const auto steps = std::span(listing.steps).subspan(stretch.first, stretch.end - stretch.first);
  const bool loads = std::ranges::any_of(steps, [](const Step& step) { return step.readsGlobal; });
  return 10 + static_cast<uint32_t>(3 * stretch.pipes[Pipe::Issue]) + (loads ? kTripToMemory : 0);
}

bool comesFirst(const findings::WarpSample& a, const findings::WarpSample& b) { return a.block < b.block; }

template <class Array>
void addEach(Array& sums, const Array& more) {
  for (size_t index = 0; index < more.size(); ++index) sums[index] += more[index];
}

void add(AccessTally& sum, const AccessTally& more) {
  sum.mbarriers |= more.mbarriers;
  if (more.requests == 0) return;
  for (const auto field : kAccessSums) sum.*field += more.*field;
  addEach(sum.missingRequests, more.missingRequests);
  if (more.worstRank < sum.worstRank || (more.worstRank == sum.worstRank && comesFirst(sum.worst, more.worst))) return;
  sum.worstRank = more.worstRank;
  sum.worstCost = more.worstCost;
  sum.worst = more.worst;
  sum.worstAddresses = more.worstAddresses;
}

void add(StretchTally& sum, const StretchTally& more) {
  if (more.divergent != 0 && (sum.divergent == 0 || comesFirst(more.split, sum.split))) {
    sum.split = more.split;
    sum.firstLanes = more.firstLanes;
  }
  sum.lanes += more.lanes;
  sum.divergent += more.divergent;
  addEach(sum.executions, more.executions);
}

}  // namespace

SiteMap::SiteMap(const Listing& listing, const abi::ProbeTable& probes)
    : sites(probes.siteCount), ranks(probes.siteCount) {
  std::map<std::pair<uint32_t, AccessKind>, uint32_t> known;
  for (uint32_t index = 0; index < probes.siteCount; ++index) {
    const abi::ProbeSite& probe = probes.sites[index];
    const auto found = listing.stepAt.find(probe.instruction);
    if (found == listing.stepAt.end()) continue;
    const Step& step = listing.steps[found->second];
    ranks[index] = listing.stretches[step.stretch].rank;
    if (probe.kind == abi::ProbeKind::Reach && listing.stretches[step.stretch].first == found->second) {
      sites[index] = {Site::Role::Reach, step.stretch};
    } else if (probe.kind == abi::ProbeKind::Issue && step.isBulk) {
      const AccessKind kind = step.readsGlobal ? AccessKind::GlobalLoad : AccessKind::GlobalStore;
      const auto [entry, isNew] = known.try_emplace({found->second, kind}, accesses.size());
      if (isNew) accesses.push_back({.step = found->second, .kind = kind, .rule = kind, .bytes = 16, .skipsL1 = true});
      sites[index] = {Site::Role::Bulk, entry->second};
    } else if (abi::isAccess(probe.kind) && !step.isAbsorbed) {
      const AccessKind kind = kindOf(probe);
      const auto [entry, isNew] = known.try_emplace({found->second, kind}, accesses.size());
      // Lanes that increment one shared word go together, as they do when they store to it.
      const bool sharesWords = kind == AccessKind::SharedAtomic && (step.isIncrement || step.isCombined);
      const uint8_t bytes = step.mergedBytes != 0 ? step.mergedBytes : probe.bytes;
      if (isNew)
        accesses.push_back({found->second, kind, sharesWords ? AccessKind::SharedStore : kind, bytes, step.mergedShift,
                            step.skipsL1, step.isCombined});
      sites[index] = {Site::Role::Access, entry->second};
    }
  }
  for (const Stretch& stretch : listing.stretches) weights.push_back(weightOf(listing, stretch));
}

void CacheTrace::setLevel(uint32_t level) {
  level_ = level;
  limit_ = UINT64_MAX >> level;
  std::erase_if(events_, [&](const CacheEvent& event) { return !follows(event.line); });
}

void CacheTrace::add(const CacheEvent& event) {
  events_.push_back(event);
  while (events_.size() > kMostCacheEvents && level_ < kCoarsestLevel) setLevel(level_ + 1);
}

void CacheTrace::merge(const CacheTrace& other) {
  if (other.level_ > level_) setLevel(other.level_);
  for (const CacheEvent& event : other.events_) {
    if (follows(event.line)) add(event);
  }
}

uint64_t CacheTrace::sizeClass() const {
  if (level_ == 0 && events_.size() < 1024) return 0;
  std::bitset<2 * kMostCacheEvents> seen;
  for (const CacheEvent& event : events_) seen.set(event.line * 0xd6e8feb86659fd93 >> 48);
  return std::lround(4 * (level_ + std::log2(1 + seen.count())));
}

// A launch of many warps starts with fewer lines, so that the cache model costs less than the launch.
Tally::Tally(const SiteMap& sites, uint64_t warps)
    : accesses(sites.accesses.size()),
      stretches(sites.weights.size()),
      trace(std::min(static_cast<uint32_t>(std::bit_width(warps / 256)), 6U)) {}

void Tally::merge(const Tally& other) {
  for (size_t index = 0; index < accesses.size(); ++index) add(accesses[index], other.accesses[index]);
  for (size_t index = 0; index < stretches.size(); ++index) add(stretches[index], other.stretches[index]);
  trace.merge(other.trace);
  for (const auto table : {&Tally::slicePasses, &Tally::sectorPasses}) {
    (this->*table).resize(std::max((this->*table).size(), (other.*table).size()));
    addEach(this->*table, other.*table);
  }
  blocks += other.blocks;
  blockWeights += other.blockWeights;
  heaviestBlock = std::max(heaviestBlock, other.heaviestBlock);
  faulted = faulted || other.faulted;
}

void Tally::scaleTo(uint64_t allBlocks) {
  watchedShare = 1.0 * blocks / allBlocks;
  const auto scale = [&](uint64_t& count) { count = std::llround(1.0 * count * allBlocks / blocks); };
  for (AccessTally& access : accesses) {
    for (const auto field : kAccessSums) scale(access.*field);
    std::ranges::for_each(access.missingRequests, scale);
  }
  for (StretchTally& stretch : stretches) {
    scale(stretch.lanes);
    scale(stretch.divergent);
    std::ranges::for_each(stretch.executions, scale);
  }
  std::ranges::for_each(slicePasses, scale);
  std::ranges::for_each(sectorPasses, scale);
  scale(blockWeights);
}

double Tally::instructions(const Listing& listing) const {
  double sum = 0;
  for (size_t index = 0; index < stretches.size(); ++index) {
    const PerWarp& executions = stretches[index].executions;
    sum += listing.stretches[index].pipes[Pipe::Issue] *
           std::accumulate(executions.begin(), executions.end(), uint64_t{0});
  }
  return sum;
}

uint64_t Tally::fingerprint() const {
  uint64_t hash = faulted ? 1 : 0;
  const auto mix = [&](auto... values) { ((hash = std::rotl((hash ^ values) * 0x9e3779b97f4a7c15, 29)), ...); };
  for (const AccessTally& one : accesses) mix(one.requests, one.cost, one.ideal, one.cycles, one.l2Sectors, one.passes);
  for (const StretchTally& one : stretches) {
    mix(one.lanes, one.divergent, std::accumulate(one.executions.begin(), one.executions.end(), uint64_t{0}));
  }
  mix(blocks, trace.sizeClass(), blockWeights, heaviestBlock, slicePasses.empty() ? 0 : std::ranges::max(slicePasses));
  return hash;
}

}  // namespace heddle::profile
