// The results of a warp's collective operations.
#pragma once

#include "abi/sync.h"
#include "device/execute/lanes.h"

namespace heddle::device {

/// Replaces the operands of `lanes` by their results. Lanes that name different masks work apart.
void computeCollective(abi::Sync sync, WarpWords words, uint32_t lanes);

}  // namespace heddle::device
