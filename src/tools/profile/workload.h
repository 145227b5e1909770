// A launch as the time model sees it. Advice changes a copy of one, to see what a cure would gain.
#pragma once

#include <cstdint>
#include <vector>

#include "device/model/model.h"
#include "device/model/timing.h"
#include "tools/profile/code/listing.h"
#include "tools/profile/tally.h"

namespace heddle::profile {

/// How the grid lies on the GPU.
struct Placement {
  uint64_t blocks = 0;
  uint32_t threads = 0;         ///< Of a block.
  uint32_t residentBlocks = 0;  ///< On one multiprocessor.
  uint32_t sharedBytes = 0;     ///< Of a block.

  uint32_t warps() const { return (threads + abi::kWarpSize - 1) / abi::kWarpSize; }
};

struct StretchLoad {
  double executions = 0;
  double lanes = 0;
  double onPath = 0;  ///< How often the warps that a block waits for run it, in an average block.
};

struct AccessLoad {
  uint32_t step = 0;
  AccessKind kind = AccessKind::GlobalLoad;
  double requests = 0;
  double cycles = 0;  ///< Of the L1 cache.
  double l2Lines = 0, l2Sectors = 0, partialSectors = 0;
  double passes = 0;
  double dramSectors = 0;
  double scattered = 0;  ///< The share of them at random addresses.
  /// The shares of a warp's requests that wait for the L2 cache or more, and for DRAM.
  double pastL1 = 0, pastL2 = 0;
  uint32_t stages = 0;  ///< Of the pipeline that a bulk load fills.
};

/// What becomes of the traffic of one access that its own block's use of the L1 cache does not catch.
struct CacheOutcome {
  double reachesL2 = 1;    ///< The rest was fetched by another block on the same multiprocessor.
  double dramSectors = 0;  ///< Read and written, for each sector.
  /// The shares of lines that are not there yet, even if another warp has asked for them.
  double waitsForL2 = 1;
  double waitsForDram = 0;
};

struct Workload {
  const device::Model* model = nullptr;
  const Listing* listing = nullptr;
  Placement placement;
  std::vector<StretchLoad> stretches;
  std::vector<AccessLoad> accesses;
  /// The shares of all passes of global atomics that the busiest slice of the L2 cache takes, and the busiest sector.
  double hottestSlice = 0, hottestSector = 0;
  double heaviestBlock = 1;  ///< The longest block over the average one.
};

Workload workloadOf(const device::Model& model, const Listing& listing, const SiteMap& sites,
                    const Placement& placement, const Tally& tally, const std::vector<CacheOutcome>& outcomes);

}  // namespace heddle::profile
