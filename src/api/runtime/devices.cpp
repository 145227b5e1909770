// Choosing, starting and resetting devices, and access between them.
#include <string_view>
#include <utility>

#include "api/runtime/api.h"
#include "api/runtime/contexts.h"

namespace heddle::runtime {
namespace {

cudaError_t setPrimaryFlags(int device, unsigned flags) {
  const unsigned schedule = flags & cudaDeviceScheduleMask;
  if ((flags & ~cudaDeviceMask) != 0 || std::popcount(schedule) > 1) return cudaErrorInvalidValue;
  // Host memory can always be mapped, and a primary context has no flag for it.
  return DRIVER(cuDevicePrimaryCtxSetFlags_v2)(device, flags & ~cudaDeviceMapHost);
}

/// How many of the wishes that programs state in a cudaDeviceProp the device meets.
int wishesMet(const cudaDeviceProp& wanted, const cudaDeviceProp& device) {
  const bool sameName = std::string_view(wanted.name) == device.name;
  const bool newEnough = std::pair(device.major, device.minor) >= std::pair(wanted.major, wanted.minor);
  return int{sameName} + int{newEnough} + int{device.totalGlobalMem >= wanted.totalGlobalMem} +
         int{device.multiProcessorCount >= wanted.multiProcessorCount};
}

}  // namespace

cudaError_t api::cudaGetDeviceCount(int* count) {
  if (count == nullptr) return cudaErrorInvalidValue;
  *count = 0;
  HEDDLE_TRY(loadDriver());
  return DRIVER(cuDeviceGetCount)(count);
}

cudaError_t api::cudaChooseDevice(int* chosen, const cudaDeviceProp* wanted) {
  if (chosen == nullptr || wanted == nullptr) return cudaErrorInvalidValue;
  int count = 0;
  HEDDLE_TRY(DRIVER(cuDeviceGetCount)(&count));
  int best = -1;
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties;
    HEDDLE_TRY(api::cudaGetDeviceProperties(&properties, device));
    if (const int met = wishesMet(*wanted, properties); met > best) {
      best = met;
      *chosen = device;
    }
  }
  return cudaSuccess;
}

cudaError_t api::cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  HEDDLE_TRY(checkDevice(device));
  if ((flags & ~cudaInitDeviceFlagsAreValid) != 0) return cudaErrorInvalidValue;
  if (flags == cudaInitDeviceFlagsAreValid) HEDDLE_TRY(setPrimaryFlags(device, deviceFlags));
  CUcontext context = nullptr;
  return primaryContext(device, context);
}

cudaError_t api::cudaSetDevice(int device) { return selectDevice(device); }

cudaError_t api::cudaGetDevice(int* device) {
  return device == nullptr ? cudaErrorInvalidValue : currentDevice(*device);
}

cudaError_t api::cudaSetValidDevices(int* devices, int length) {
  if (length < 0 || (length > 0 && devices == nullptr)) return cudaErrorInvalidValue;
  for (int i = 0; i < length; ++i) HEDDLE_TRY(checkDevice(devices[i]));
  // The list matters only until the thread has a device.
  if (thisThread.primary == nullptr) thisThread.device = length > 0 ? devices[0] : 0;
  return cudaSuccess;
}

cudaError_t api::cudaSetDeviceFlags(unsigned flags) {
  int device = 0;
  HEDDLE_TRY(currentDevice(device));
  return setPrimaryFlags(device, flags);
}

cudaError_t api::cudaGetDeviceFlags(unsigned* flags) {
  if (flags == nullptr) return cudaErrorInvalidValue;
  int device = 0;
  int active = 0;
  HEDDLE_TRY(currentDevice(device));
  HEDDLE_TRY(DRIVER(cuDevicePrimaryCtxGetState)(device, flags, &active));
  *flags |= cudaDeviceMapHost;
  return cudaSuccess;
}

cudaError_t api::cudaDeviceReset() {
  int device = 0;
  HEDDLE_TRY(currentDevice(device));
  return resetDevice(device);
}

cudaError_t api::cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  CUcontext context = nullptr;
  HEDDLE_TRY(primaryContext(peer, context));
  return DRIVER(cuCtxEnablePeerAccess)(context, flags);
}

cudaError_t api::cudaDeviceDisablePeerAccess(int peer) {
  CUcontext context = nullptr;
  HEDDLE_TRY(primaryContext(peer, context));
  return DRIVER(cuCtxDisablePeerAccess)(context);
}

}  // namespace heddle::runtime
