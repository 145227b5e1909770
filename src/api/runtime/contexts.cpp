#include "api/runtime/contexts.h"

#include <mutex>

namespace heddle::runtime {
namespace {

constexpr int kMostDevices = 64;
constexpr int kNotPrimary = -1;

struct Primary {
  /// It stays after a reset, to recognise threads in which the dead context is still current.
  std::atomic<CUcontext> context = nullptr;
  std::atomic<bool> retained = false;
};

constinit Primary primaries[kMostDevices];
constinit std::mutex primariesMutex;
constinit std::atomic<unsigned> resetCount = 0;
constinit std::atomic<uint64_t> devicesUsed = 0;  // A bit for each.

int deviceOfPrimary(CUcontext context) {
  if (context == thisThread.primary) return thisThread.device;
  for (int device = 0; device < kMostDevices; ++device) {
    if (primaries[device].context == context) return device;
  }
  return kNotPrimary;
}

/// A reset leaves the context retained. Call this with the mutex held.
void releaseDeadPrimary(int device) {
  // Drivers differ in what releasing a dead context returns, so that is ignored.
  if (primaries[device].retained.exchange(false)) DRIVER(cuDevicePrimaryCtxRelease_v2)(device);
  ++resetCount;
}

}  // namespace

cudaError_t ensureContext() {
  CUcontext current = nullptr;
  HEDDLE_TRY(DRIVER(cuCtxGetCurrent)(&current));
  const unsigned resets = resetCount.load(std::memory_order_acquire);
  if (current != nullptr && thisThread.resetsSeen == resets) [[likely]]
    return cudaSuccess;
  const int device = current == nullptr ? thisThread.device : deviceOfPrimary(current);
  if (device != kNotPrimary) HEDDLE_TRY(selectDevice(device));
  thisThread.resetsSeen = resets;
  return cudaSuccess;
}

bool reviveContext() {
  CUcontext current = nullptr;
  if (DRIVER(cuCtxGetCurrent)(&current) != cudaSuccess || current == nullptr) return false;
  const int device = deviceOfPrimary(current);
  if (device == kNotPrimary) return false;
  {
    const std::lock_guard lock(primariesMutex);
    unsigned flags = 0;
    int active = 0;
    if (DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &active) != cudaSuccess || active != 0) return false;
    releaseDeadPrimary(device);
  }
  return selectDevice(device) == cudaSuccess;
}

cudaError_t checkDevice(int device) {
  int count = 0;
  HEDDLE_TRY(DRIVER(cuDeviceGetCount)(&count));
  return device >= 0 && device < std::min(count, kMostDevices) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t primaryContext(int device, CUcontext& context) {
  HEDDLE_TRY(checkDevice(device));
  Primary& primary = primaries[device];
  if (!primary.retained) {
    const std::lock_guard lock(primariesMutex);
    if (!primary.retained) {
      HEDDLE_TRY(DRIVER(cuDevicePrimaryCtxRetain)(&context, device));
      primary.context = context;
      primary.retained = true;
      devicesUsed |= uint64_t{1} << device;
    }
  }
  context = primary.context;
  return cudaSuccess;
}

bool usesSeveralDevices() { return std::popcount(devicesUsed.load(std::memory_order_relaxed)) > 1; }

cudaError_t selectDevice(int device) {
  CUcontext context = nullptr;
  HEDDLE_TRY(primaryContext(device, context));
  HEDDLE_TRY(DRIVER(cuCtxSetCurrent)(context));
  thisThread.device = device;
  thisThread.primary = context;
  return cudaSuccess;
}

cudaError_t currentDevice(int& device) {
  CUcontext current = nullptr;
  HEDDLE_TRY(DRIVER(cuCtxGetCurrent)(&current));
  device = current == nullptr ? thisThread.device : deviceOfPrimary(current);
  return device != kNotPrimary ? cudaSuccess : DRIVER(cuCtxGetDevice)(&device);
}

cudaError_t resetDevice(int device) {
  HEDDLE_TRY(checkDevice(device));
  const std::lock_guard lock(primariesMutex);
  HEDDLE_TRY(DRIVER(cuDevicePrimaryCtxReset_v2)(device));
  releaseDeadPrimary(device);
  return cudaSuccess;
}

}  // namespace heddle::runtime
