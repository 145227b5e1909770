// How a block's threads are cut into groups, each of which runs in the lanes of one vector.
#pragma once

#include <llvm/Support/MathExtras.h>

#include <optional>

#include "abi/frame.h"

namespace heddle::widen {

/// A kernel that can tell warps apart gets them as its groups. Any other may get groups that suit the CPU better.
struct Geometry {
  unsigned width = abi::kWarpSize;
  /// Each row of the block is cut by itself, so that threadIdx.x is linear in the lane, and y and z are uniform.
  /// Otherwise the block is cut in the order of linear thread indices.
  bool byRows = false;
  std::optional<abi::Extent> block;

  static Geometry warps(std::optional<abi::Extent> block) {
    const bool wholeRows = block && (block->x % abi::kWarpSize == 0 || block->y * block->z == 1);
    return {.byRows = wholeRows, .block = block};
  }
  static Geometry rows(abi::Extent block, unsigned width) { return {.width = width, .byRows = true, .block = block}; }

  bool isScalar() const { return width == 1; }
  unsigned groupsPerRow() const { return llvm::divideCeil(block->x, width); }
  /// For any block size, the most that there can be.
  unsigned groups() const {
    if (!block) return 1024 / width;
    return byRows ? groupsPerRow() * block->y * block->z : llvm::divideCeil(block->x * block->y * block->z, width);
  }
  /// How many lanes in a row have consecutive values of threadIdx.x, as far as is known.
  unsigned run() const {
    const bool packsRows = block && !byRows && width % block->x == 0;
    return packsRows ? block->x : width;
  }
};

}  // namespace heddle::widen
