#include "tools/profile/lines.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace heddle::profile {
namespace {

using findings::Counters;

uint64_t executionsOf(const StretchTally& stretch) {
  return std::accumulate(stretch.executions.begin(), stretch.executions.end(), uint64_t{0});
}

/// The counters of an access's requests and of their cost, or Count if that is not counted.
std::pair<Counter, Counter> countersOf(AccessKind kind) {
  using enum Counter;
  switch (kind) {
    case AccessKind::GlobalLoad:
      return {GlobalLoadRequests, GlobalLoadSectors};
    case AccessKind::GlobalStore:
      return {GlobalStoreRequests, GlobalStoreSectors};
    case AccessKind::GlobalAtomic:
      return {GlobalAtomicRequests, GlobalAtomicSectors};
    case AccessKind::SharedLoad:
      return {SharedLoadRequests, SharedLoadWavefronts};
    case AccessKind::SharedStore:
      return {SharedStoreRequests, SharedStoreWavefronts};
    case AccessKind::SharedAtomic:
      return {SharedAtomicRequests, SharedAtomicWavefronts};
    case AccessKind::Local:
      return {LocalRequests, Count};
    default:
      return {ConstantRequests, Count};
  }
}

/// Operations are counted for each thread, and all else once for the warp.
bool isByLane(Counter counter) {
  using enum Counter;
  return counter == IntegerOperations || counter == HalfOperations || counter == FloatOperations ||
         counter == DoubleOperations || counter == SpecialOperations || counter == TensorOperations;
}

void addAccess(AccessKind kind, const AccessTally& access, Counters& counters) {
  const auto [requests, cost] = countersOf(kind);
  counters[requests] += access.requests;
  if (cost != Counter::Count) counters[cost] += access.cost;
}

/// `countersOf(step)` gives where a step's counts go.
void addAll(const Listing& listing, const SiteMap& sites, const Tally& tally, const auto& countersOf) {
  for (size_t index = 0; index < listing.stretches.size(); ++index) {
    const Stretch& stretch = listing.stretches[index];
    const StretchTally& counts = tally.stretches[index];
    const uint64_t executions = executionsOf(counts);
    if (executions == 0) continue;
    for (const Step& step : std::span(listing.steps).subspan(stretch.first, stretch.end - stretch.first)) {
      Counters& counters = countersOf(step);
      const auto instructions = static_cast<uint64_t>(std::ceil(step.cost.pipes[Pipe::Issue]));
      counters[Counter::WarpInstructions] += instructions * executions;
      counters[Counter::ThreadInstructions] += instructions * counts.lanes;
      if (step.cost.counter == Counter::Count) continue;
      counters[step.cost.counter] += step.cost.operations * (isByLane(step.cost.counter) ? counts.lanes : executions);
    }
    countersOf(listing.steps[stretch.end - 1])[Counter::DivergentBranches] += counts.divergent;
  }
  for (size_t index = 0; index < sites.accesses.size(); ++index) {
    const Step& step = listing.steps[sites.accesses[index].step];
    const AccessKind kind = sites.accesses[index].kind;
    if (step.isBulk) {
      countersOf(step)[Counter::BulkBytes] += tally.accesses[index].cost;
    } else if (!step.isUncounted || isGlobal(kind)) {
      addAccess(kind, tally.accesses[index], countersOf(step));
    }
  }
}

void takeWorst(const AccessTally& counts, findings::AccessProfile& profile) {
  profile.worst = counts.worst;
  profile.worstCost = counts.worstCost;
  profile.worstIdeal = counts.worstCost + 1 - counts.worstRank;
  uint64_t lowest = UINT64_MAX;
  const auto isActive = [&](uint32_t lane) { return (counts.worst.lanes >> lane & 1) != 0; };
  for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
    if (isActive(lane)) lowest = std::min(lowest, counts.worstAddresses[lane] / kLineBytes * kLineBytes);
  }
  for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
    profile.addresses[lane] = isActive(lane) ? counts.worstAddresses[lane] - lowest : 0;
  }
}

/// The copies that unrolling made of an access become one again.
void addProfile(const SiteMap::Access& access, const AccessTally& counts, uint32_t column,
                std::vector<findings::AccessProfile>& profiles) {
  auto profile = std::ranges::find_if(profiles, [&](const findings::AccessProfile& other) {
    return other.kind == access.kind && other.column == column && other.bytes == access.bytes;
  });
  if (profile == profiles.end())
    profile = profiles.insert(profile, {.kind = access.kind, .column = column, .bytes = access.bytes});
  if (profile->requests == 0 || counts.worstRank - 1 > profile->worstCost - profile->worstIdeal)
    takeWorst(counts, *profile);
  profile->requests += counts.requests;
  profile->cost += counts.cost;
  profile->ideal += counts.ideal;
}

void addProfile(const StretchTally& counts, uint32_t column, std::vector<findings::BranchProfile>& profiles) {
  auto profile = std::ranges::find(profiles, column, &findings::BranchProfile::column);
  if (profile == profiles.end()) {
    profile = profiles.insert(profile, {.column = column, .split = counts.split, .firstLanes = counts.firstLanes});
  }
  profile->executions += executionsOf(counts);
  profile->divergent += counts.divergent;
}

}  // namespace

Counters totalsOf(const Listing& listing, const SiteMap& sites, const Tally& tally) {
  Counters totals = {};
  addAll(listing, sites, tally, [&](const Step&) -> Counters& { return totals; });
  return totals;
}

std::vector<findings::LineProfile> linesOf(const Listing& listing, const SiteMap& sites, const Tally& tally) {
  std::vector<findings::LineProfile> lines;
  lines.reserve(listing.lines.size());
  for (const findings::LineCode& line : listing.lines) lines.push_back({.file = line.file, .line = line.line});
  addAll(listing, sites, tally, [&](const Step& step) -> Counters& { return lines[step.line].counters; });
  for (size_t index = 0; index < sites.accesses.size(); ++index) {
    const Step& step = listing.steps[sites.accesses[index].step];
    if (tally.accesses[index].requests == 0 || step.isBulk) continue;
    addProfile(sites.accesses[index], tally.accesses[index], step.column, lines[step.line].accesses);
  }
  for (size_t index = 0; index < listing.stretches.size(); ++index) {
    const Step& branch = listing.steps[listing.stretches[index].end - 1];
    if (tally.stretches[index].divergent != 0)
      addProfile(tally.stretches[index], branch.column, lines[branch.line].branches);
  }
  return lines;
}

}  // namespace heddle::profile
