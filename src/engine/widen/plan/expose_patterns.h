// The pass that finds the Pattern of an address.
#pragma once

#include "engine/widen/analysis/block_order.h"
#include "engine/widen/geometry.h"

namespace heddle::widen {

/// Rewrites each varying part of an address, if its lanes are at the same distances from the first in all groups.
///   8 * (x / 16) + k   =>   (8 * (first x / 16) + k) + {0, ..., 0, 8, ..., 8}[lane]
void exposePatterns(const BlockOrder& order, const Geometry& geometry);

}  // namespace heddle::widen
