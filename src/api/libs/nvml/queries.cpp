// NVML's entry points, answered from the driver's view of the CPU device.
#include <nvml.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <string>

#include "api/libs/common/rows.h"

const heddle::libs::Library heddle::libs::kLibrary = {.soname = "libnvidia-ml.so.1",
                                                      .version = {NVML_API_VERSION, 0, 0},
                                                      .unavailable = NVML_ERROR_DRIVER_NOT_LOADED,
                                                      .invalidValue = NVML_ERROR_INVALID_ARGUMENT,
                                                      .notSupported = NVML_ERROR_NOT_SUPPORTED,
                                                      .outOfMemory = NVML_ERROR_MEMORY,
                                                      .failed = NVML_ERROR_INVALID_ARGUMENT,
                                                      .nameOf = HEDDLE_NAMES_IN(HEDDLE_NVML_RESULTS),
                                                      // Many a real GPU lacks a sensor too, and programs poll them.
                                                      .refusesQuietly = true};

namespace heddle::libs::nvml {
namespace {

std::atomic<int> users = 0;

Status init() {
  HEDDLE_TRY(HEDDLE_DRIVER(cuInit, 0));
  ++users;
  return {};
}

Status shutdown() {
  --users;
  return {};
}

template <auto kQuery>
constexpr auto kInitialized = [](auto... arguments) -> Status {
  if (users <= 0) return Error{"call nvmlInit first", NVML_ERROR_UNINITIALIZED};
  return kQuery(arguments...);
};

// A handle is the device's number plus one, so that none is null.
Status handleByIndex(unsigned index, nvmlDevice_t* handle) {
  CUdevice device = 0;
  HEDDLE_TRY(HEDDLE_DRIVER(cuDeviceGet, &device, static_cast<int>(index)));
  return give(handle, reinterpret_cast<nvmlDevice_t>(uintptr_t{index} + 1));
}

template <auto kQuery>
Status forDevice(nvmlDevice_t handle, auto... arguments) {
  CUdevice device = 0;
  HEDDLE_TRY(HEDDLE_DRIVER(cuDeviceGet, &device, static_cast<int>(reinterpret_cast<uintptr_t>(handle) - 1)));
  return kQuery(device, arguments...);
}

template <auto kQuery>
constexpr auto kOfDevice = kInitialized<[](auto... arguments) { return forDevice<kQuery>(arguments...); }>;

Status giveText(const std::string& text, char* buffer, unsigned length) {
  if (buffer == nullptr) return invalidValue("the buffer is null");
  if (text.size() >= length) return Error{"the buffer is too short", NVML_ERROR_INSUFFICIENT_SIZE};
  std::memcpy(buffer, text.c_str(), text.size() + 1);
  return {};
}

template <class T>
Status attribute(CUdevice device, CUdevice_attribute which, T* result, int unit = 1) {
  int value = 0;
  HEDDLE_TRY(HEDDLE_DRIVER(cuDeviceGetAttribute, &value, which, device));
  return give(result, value / unit);
}

Status cudaVersion(int* version) { return HEDDLE_DRIVER(cuDriverGetVersion, version); }

Status softwareVersion(char* buffer, unsigned length) { return giveText(HEDDLE_VERSION, buffer, length); }

Status deviceCount(unsigned* result) {
  int count = 0;
  HEDDLE_TRY(HEDDLE_DRIVER(cuDeviceGetCount, &count));
  return give(result, count);
}

Status handleByBusId(const char* busId, nvmlDevice_t* handle) {
  CUdevice device = 0;
  HEDDLE_TRY(HEDDLE_DRIVER(cuDeviceGetByPCIBusId, &device, busId));
  return handleByIndex(device, handle);
}

Status index(CUdevice device, unsigned* result) { return give(result, device); }

Status name(CUdevice device, char* buffer, unsigned length) {
  char text[NVML_DEVICE_NAME_V2_BUFFER_SIZE];
  HEDDLE_TRY(HEDDLE_DRIVER(cuDeviceGetName, text, sizeof text, device));
  return giveText(text, buffer, length);
}

Status uuid(CUdevice device, char* buffer, unsigned length) {
  CUuuid id{};
  HEDDLE_TRY(HEDDLE_DRIVER(cuDeviceGetUuid_v2, &id, device));
  std::string text = "GPU";
  for (size_t i = 0; i < sizeof id.bytes; ++i) {
    if (i == 0 || (i >= 4 && i <= 10 && i % 2 == 0)) text += '-';
    for (const int shift : {4, 0}) text += "0123456789abcdef"[id.bytes[i] >> shift & 15];
  }
  return giveText(text, buffer, length);
}

Status pciInfo(CUdevice device, nvmlPciInfo_t* result) {
  nvmlPciInfo_t info{};
  HEDDLE_TRY(attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, &info.domain));
  HEDDLE_TRY(attribute(device, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, &info.bus));
  HEDDLE_TRY(attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, &info.device));
  std::snprintf(info.busIdLegacy, sizeof info.busIdLegacy, "%04X:%02X:%02X.0", info.domain, info.bus, info.device);
  std::snprintf(info.busId, sizeof info.busId, "%08X:%02X:%02X.0", info.domain, info.bus, info.device);
  return give(result, info);
}

Status memoryInfo(CUdevice device, nvmlMemory_t* result) {
  CUcontext context = nullptr;
  size_t free = 0, total = 0;
  HEDDLE_TRY(HEDDLE_DRIVER(cuDevicePrimaryCtxRetain, &context, device));
  HEDDLE_TRY(HEDDLE_DRIVER(cuCtxPushCurrent_v2, context));
  const Status measured = HEDDLE_DRIVER(cuMemGetInfo_v2, &free, &total);
  HEDDLE_TRY(HEDDLE_DRIVER(cuCtxPopCurrent_v2, &context));
  HEDDLE_TRY(HEDDLE_DRIVER(cuDevicePrimaryCtxRelease_v2, device));
  HEDDLE_TRY(measured);
  return give(result, nvmlMemory_t{total, free, total - free});
}

Status capability(CUdevice device, int* major, int* minor) {
  HEDDLE_TRY(attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, major));
  return attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, minor);
}

Status computeMode(CUdevice device, nvmlComputeMode_t* mode) {
  return attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, mode);
}

/// Ampere brought the fourth, and Hopper the fifth.
Status pcieGeneration(CUdevice device, unsigned* generation) {
  int major = 0;
  HEDDLE_TRY(attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major));
  return give(generation, std::clamp(major - 4, 3, 5));
}

Status pcieWidth(CUdevice /*device*/, unsigned* lanes) { return give(lanes, 16); }

Status clockRate(CUdevice device, nvmlClockType_t clock, unsigned* megahertz) {
  if (clock == NVML_CLOCK_VIDEO) return notSupported("the video clock");
  const auto which = clock == NVML_CLOCK_MEM ? CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE : CU_DEVICE_ATTRIBUTE_CLOCK_RATE;
  return attribute(device, which, megahertz, 1000);
}

Status initWithFlags(unsigned /*flags*/) { return init(); }

}  // namespace

#include "heddle/libs/nvidia-ml.def"

}  // namespace heddle::libs::nvml

const char* nvmlErrorString(nvmlReturn_t result) {
#define HEDDLE_RESULT(name, value, meaning) \
  if (result == name) return meaning;
  HEDDLE_NVML_RESULTS(HEDDLE_RESULT)
#undef HEDDLE_RESULT
  return "Unknown Error";
}
