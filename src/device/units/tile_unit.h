// Takes the steps of abi::Sync::Tiles and abi::Sync::WarpgroupTiles.
#pragma once

#include <span>
#include <vector>

#include "device/execute/block_memory.h"
#include "device/observe/async_events.h"
#include "device/settings.h"
#include "device/units/fragment.h"

namespace heddle::device {

/// The steps of the table at this address.
std::span<const abi::TileStep> stepsAt(uint64_t table);

/// Those of one warp. Its transient words are those of the block.
struct WarpTiles {
  WarpTiles(const abi::Block& block, const abi::Kernel& kernel, uint32_t warp);

  TileWord& operator[](uint32_t word) const { return word < abi::kTransientWords ? transient[word] : own[word]; }

  TileWord* transient;
  TileWord* own;
};

/// These throw a UnitFault.
void takeSteps(std::span<const abi::TileStep> steps, const WarpTiles& tiles, const BlockMemory& memory,
               Numerics numerics);
void takeSteps(std::span<const abi::TileStep> steps, std::span<const WarpTiles, kWarpgroupWarps> warps,
               const BlockMemory& memory, Numerics numerics);

/// The shared memory that a warpgroup's steps read.
std::vector<Span> spansOf(std::span<const abi::TileStep> steps, std::span<const WarpTiles, kWarpgroupWarps> warps);

}  // namespace heddle::device
