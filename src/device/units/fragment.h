// The registers of a warp, as the tensor cores see them.
#pragma once

#include <array>
#include <cstdint>

#include "abi/tiles.h"

namespace heddle::device {

/// A word of tile memory. As a matrix of 8 rows of 16 bytes, it lies row by row.
struct alignas(64) TileWord : std::array<uint32_t, abi::kWarpSize> {};

/// The words of a dense A or B, in the order of abi::MatrixProduct::position.
using Fragment = const TileWord* const*;

}  // namespace heddle::device
