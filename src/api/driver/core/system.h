// The driver as a whole: its start, and its devices.
#pragma once

#include "api/driver/core/errors.h"
#include "device/platform.h"

namespace heddle::driver {

using device::DeviceAddress;

/// What cuInit does.
Status initialize();
/// Fails before cuInit, and in a process that was forked after it.
Status checkInitialized();

// The rest need an initialised driver.
device::Platform& platform();
inline device::Memory& memory() { return platform().memory(); }
inline const device::Model& model() { return platform().model(); }
/// 90 for sm_90.
inline unsigned architecture() { return model().major * 10 + model().minor; }
inline int deviceCount() { return static_cast<int>(platform().settings().devices); }
Status checkDevice(CUdevice ordinal);
/// The device that a location names, or CU_DEVICE_CPU for the host in any of its spellings.
Result<CUdevice> deviceAt(const CUmemLocation& location);

inline DeviceAddress addressOf(CUdeviceptr pointer) { return DeviceAddress(uint64_t{pointer}); }

}  // namespace heddle::driver
