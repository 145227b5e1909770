#include "api/driver/core/system.h"

#include <fmt/format.h>

#include <atomic>

#include "api/driver/core/hints.h"
#include "api/driver/core/observers.h"

namespace heddle::driver {
namespace {

constinit std::atomic<device::Platform*> started = nullptr;

}  // namespace

Status initialize() {
  HEDDLE_TRY(watchAsEnvironmentSays());
  HEDDLE_LET(platform, device::Platform::get());
  if (started.exchange(platform) == nullptr) prepareLastWords();
  return {};
}

Status checkInitialized() {
  if (started.load(std::memory_order_acquire) == nullptr) {
    return failure(CUDA_ERROR_NOT_INITIALIZED, "the driver has not been started; call cuInit(0) first");
  }
  if (device::Platform::isForkedChild()) {
    return failure(CUDA_ERROR_NOT_INITIALIZED, "CUDA was started before this process was forked; fork first");
  }
  return {};
}

device::Platform& platform() { return *started.load(std::memory_order_acquire); }

Status checkDevice(CUdevice ordinal) {
  if (ordinal >= 0 && ordinal < deviceCount()) return {};
  return failure(CUDA_ERROR_INVALID_DEVICE,
                 fmt::format("there is no device {}: the count is {}, and --devices sets it", ordinal, deviceCount()));
}

Result<CUdevice> deviceAt(const CUmemLocation& location) {
  switch (location.type) {
    case CU_MEM_LOCATION_TYPE_DEVICE:
      HEDDLE_TRY(checkDevice(location.id));
      return location.id;
    case CU_MEM_LOCATION_TYPE_HOST:
    case CU_MEM_LOCATION_TYPE_HOST_NUMA:
    case CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT:
      return CU_DEVICE_CPU;
    default:
      return invalidValue("the location is neither a device nor the host");
  }
}

}  // namespace heddle::driver
