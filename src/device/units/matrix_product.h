// The tensor cores.
#pragma once

#include "device/execute/lanes.h"

namespace heddle::device {

/// Computes abi::Sync::Matrix. Lanes that are not among `lanes` hold zeros.
void multiplyMatrices(WarpWords words, uint32_t lanes);

}  // namespace heddle::device
