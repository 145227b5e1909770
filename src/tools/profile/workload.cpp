#include "tools/profile/workload.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace heddle::profile {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// The place in the block of the warp that has most to do.
uint32_t busiestWarp(const SiteMap& sites, const Tally& tally, uint32_t warps) {
  std::vector<uint64_t> weights(warps);
  for (size_t index = 0; index < tally.stretches.size(); ++index) {
    for (uint32_t warp = 0; warp < warps; ++warp) {
      weights[warp] += tally.stretches[index].executions[warp] * sites.weights[index];
    }
  }
  return std::ranges::max_element(weights) - weights.begin();
}

void addStretches(const SiteMap& sites, const Tally& tally, Workload& work) {
  const uint32_t busiest = busiestWarp(sites, tally, work.placement.warps());
  double pathWeight = 0;
  for (size_t index = 0; index < tally.stretches.size(); ++index) {
    const auto& executions = tally.stretches[index].executions;
    // Between barriers, all wait for whichever warp has the work.
    const double onPath = work.listing->hasBarrier ? std::ranges::max(executions) : executions[busiest];
    work.stretches.push_back({std::accumulate(executions.begin(), executions.end(), 0.0),
                              static_cast<double>(tally.stretches[index].lanes), onPath});
    pathWeight += onPath * sites.weights[index];
  }
  // Where the data decide which warp is the longest, it is another one in each block.
  const double imbalance = std::max(1.0, ratio(tally.blockWeights, pathWeight));
  for (StretchLoad& stretch : work.stretches) stretch.onPath *= imbalance / work.placement.blocks;
  work.heaviestBlock = std::max(1.0, ratio(1.0 * tally.heaviestBlock * work.placement.blocks, tally.blockWeights));
}

AccessLoad loadOf(const SiteMap::Access& access, const AccessTally& counts, const StretchTally& stretch,
                  const CacheOutcome& cache) {
  AccessLoad load = {.step = access.step,
                     .kind = access.kind,
                     .requests = static_cast<double>(counts.requests),
                     .cycles = static_cast<double>(counts.cycles),
                     .l2Lines = counts.l2Lines * cache.reachesL2,
                     .l2Sectors = counts.l2Sectors * cache.reachesL2,
                     .partialSectors = static_cast<double>(counts.partialSectors),
                     .passes = static_cast<double>(counts.passes),
                     .dramSectors = counts.l2Sectors * cache.dramSectors,
                     .scattered = ratio(counts.scatteredLines, counts.l2Lines),
                     .stages = static_cast<uint32_t>(std::popcount(counts.mbarriers))};
  // The first warp to ask takes the miss here, but on a GPU the others wait for the same line.
  const double misses = std::accumulate(counts.missingRequests.begin(), counts.missingRequests.end(), 0.0);
  double missShare =
      std::min(1.0, ratio(std::ranges::max(counts.missingRequests), std::ranges::max(stretch.executions)));
  if (load.stages != 0) missShare = 1;
  const double lines = std::max(1.0, ratio(counts.l2Lines, misses));
  load.pastL1 = missShare * (1 - std::pow(1 - cache.waitsForL2, lines));
  load.pastL2 = missShare * (1 - std::pow(1 - cache.waitsForDram, lines));
  return load;
}

}  // namespace

Workload workloadOf(const device::Model& model, const Listing& listing, const SiteMap& sites,
                    const Placement& placement, const Tally& tally, const std::vector<CacheOutcome>& outcomes) {
  Workload work = {.model = &model, .listing = &listing, .placement = placement};
  addStretches(sites, tally, work);

  double passes = 0;
  for (size_t index = 0; index < sites.accesses.size(); ++index) {
    const SiteMap::Access& access = sites.accesses[index];
    const StretchTally& stretch = tally.stretches[listing.steps[access.step].stretch];
    work.accesses.push_back(loadOf(access, tally.accesses[index], stretch, outcomes[index]));
    passes += work.accesses.back().passes;
    if (access.kind == AccessKind::Local && listing.steps[access.step].ordering == Ordering::SharedStore) {
      // Stores to local memory go through to the L2 cache too, a line for each word.
      AccessLoad& load = work.accesses.back();
      const AccessTally& counts = tally.accesses[index];
      load.l2Lines = counts.cycles;
      load.l2Sectors = std::min(4 * counts.cycles, counts.lanes * ((access.bytes + 3) / 4));
      load.partialSectors = counts.cost > counts.requests ? load.l2Sectors : 0;
    }
  }
  if (passes > 0) {
    work.hottestSlice = std::ranges::max(tally.slicePasses) / passes;
    work.hottestSector = std::ranges::max(tally.sectorPasses) / passes;
  }
  return work;
}

}  // namespace heddle::profile
