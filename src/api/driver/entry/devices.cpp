// Start-up, and what a device says about itself.
#include <fmt/format.h>

#include <cstdio>
#include <cstring>

#include "api/driver/core/enter.h"
#include "api/driver/memory/array.h"
#include "cudaProfiler.h"

namespace heddle::driver {
namespace {

/// Each virtual device has a bus to itself.
int busOf(CUdevice device) { return device + 1; }

Result<int> deviceAttribute(CUdevice_attribute attribute, CUdevice device) {
  HEDDLE_TRY(checkDevice(device));
  if (attribute < 1 || attribute >= CU_DEVICE_ATTRIBUTE_MAX) return invalidValue("devices have no such attribute");
  if (attribute == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID) return busOf(device);
  if (attribute == CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID) return device;
  return model().attribute(attribute).value_or(0);
}

Status answerText(char* to, int capacity, std::string_view text) {
  if (to == nullptr || capacity <= 0) return invalidValue("there is no room for the text");
  to[text.copy(to, capacity - 1)] = '\0';
  return {};
}

}  // namespace

extern "C" {

CUresult cuInit(unsigned flags) {
  return enterEarly([&]() -> Status {
    HEDDLE_TRY(checkFlags(flags, 0));
    return initialize();
  });
}

CUresult cuDriverGetVersion(int* version) {
  return enterEarly([&] { return answer(version, CUDA_VERSION); });
}

CUresult cuProfilerStart() {
  return enter([](Context&) { return Status(); });
}

CUresult cuProfilerStop() {
  return enter([](Context&) { return Status(); });
}

CUresult cuDeviceGetCount(int* count) {
  return enter([&] { return answer(count, deviceCount()); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkDevice(ordinal));
    return answer(device, ordinal);
  });
}

CUresult cuDeviceGetName(char* name, int capacity, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkDevice(device));
    return answerText(name, capacity, model().name);
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkDevice(device));
    CUuuid own = {"heddle-cpu"};
    own.bytes[sizeof own.bytes - 1] = static_cast<char>(device);
    return answer(uuid, own);
  });
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkDevice(device));
    return answer(bytes, model().memoryBytes);
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return enter([&] { return answer(value, deviceAttribute(attribute, device)); });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkDevice(device));
    HEDDLE_TRY(answer(major, model().major));
    return answer(minor, model().minor);
  });
}

CUresult cuDeviceGetProperties(CUdevprop* properties, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkDevice(device));
    const auto of = [&](int first, int offset = 0) { return model().attribute(first + offset).value_or(0); };
    const int block = CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, grid = CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X;
    return answer(properties, CUdevprop{
                                  .maxThreadsPerBlock = of(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                                  .maxThreadsDim = {of(block), of(block, 1), of(block, 2)},
                                  .maxGridSize = {of(grid), of(grid, 1), of(grid, 2)},
                                  .sharedMemPerBlock = of(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
                                  .totalConstantMemory = of(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY),
                                  .SIMDWidth = of(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
                                  .memPitch = of(CU_DEVICE_ATTRIBUTE_MAX_PITCH),
                                  .regsPerBlock = of(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
                                  .clockRate = of(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
                                  .textureAlign = of(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT),
                              });
  });
}

CUresult cuDeviceGetPCIBusId(char* text, int capacity, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkDevice(device));
    return answerText(text, capacity, fmt::format("0000:{:02X}:00.0", busOf(device)));
  });
}

CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* text) {
  return enter([&]() -> Status {
    HEDDLE_NEED(text);
    unsigned first = 0, second = 0, third = 0;
    const int fields = std::sscanf(text, "%x:%x:%x", &first, &second, &third);  // The domain may be left out.
    if (fields < 2) return invalidValue("a bus id has the form [domain:]bus:device[.function]");
    const auto ordinal = static_cast<CUdevice>((fields == 3 ? second : first) - busOf(0));
    HEDDLE_TRY(checkDevice(ordinal));
    return answer(device, ordinal);
  });
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* width, CUarray_format format, unsigned channels, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_TRY(texelFormat(format, channels));
    return answer(width, deviceAttribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH, device));
  });
}

CUresult cuDeviceGetExecAffinitySupport(int* isSupported, CUexecAffinityType, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkDevice(device));
    return answer(isSupported, 0);
  });
}

}  // extern "C"
}  // namespace heddle::driver
