// What a program has said about the pages of managed memory. There is one memory, so nothing moves: it is only kept
// for cuMemRangeGetAttribute.
#pragma once

#include <cstdint>
#include <functional>

#include "api/driver/core/system.h"

namespace heddle::driver {

struct Advice {
  bool isReadMostly = false;
  CUdevice preferred = CU_DEVICE_INVALID;
  CUdevice lastPrefetch = CU_DEVICE_INVALID;
  uint32_t accessedBy = 0;  ///< Bit 0 is the host, and the devices follow.
};

Status changeAdvice(DeviceAddress start, uint64_t bytes, const std::function<void(Advice&)>& change);
/// What holds for every page of the range.
Result<Advice> commonAdvice(DeviceAddress start, uint64_t bytes);
void forgetAdvice(const device::Allocation& allocation);

}  // namespace heddle::driver
