// The end of an allocation, whichever call made it.
#pragma once

#include "api/driver/core/system.h"
#include "api/driver/queue/stream.h"

namespace heddle::driver {

/// The allocation that holds the byte.
Result<device::Allocation> allocationAt(DeviceAddress address);
/// The allocation that starts here, if it is of one of these kinds. `maker` names the call that makes such memory.
Result<device::Allocation> allocationFrom(DeviceAddress start, std::initializer_list<device::MemoryKind> kinds,
                                          const char* maker);

/// Waits for all work that may use the allocation, and gives the sticky error of `context`.
Status waitForUsers(Context& context, const device::Allocation& allocation);

/// Frees device or managed memory, from cuMemAlloc, a pool or a graph.
Status freeNow(Context& context, DeviceAddress start);
Status freeInOrder(Stream& stream, DeviceAddress start);

}  // namespace heddle::driver
