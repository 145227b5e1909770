#include "api/opencl/device.h"

#include <cstdio>

#include "support/installation.h"

namespace heddle::opencl {

Device::Device(CUdevice ordinal) : ordinal_(ordinal) {
  limits_ = {
      .workGroupItems = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .workGroup = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                    attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
      .grid = {attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
               attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
      .localBytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)};
}

unsigned Device::attribute(CUdevice_attribute which) const {
  int value = 0;
  HEDDLE_DRIVER_FUNCTION(cuDeviceGetAttribute)(&value, which, ordinal_);
  return value;
}

// Programs size their work by this, so the CPU device gives what the machine can back and not its model's total.
uint64_t Device::memoryBytes() {
  std::call_once(measured_, [&] {
    size_t free = 0;
    size_t total = 0;
    HEDDLE_DRIVER_FUNCTION(cuDeviceTotalMem_v2)(&total, ordinal_);
    const bool isBacked = client::extension() != nullptr && run([&] { return DRIVER(cuMemGetInfo_v2, &free, &total); });
    constexpr uint64_t kMebibyte = 1 << 20;
    memoryBytes_ = (isBacked ? free : total) / kMebibyte * kMebibyte;
  });
  return memoryBytes_;
}

Status Device::pushContext() {
  std::call_once(started_, [&] { startup_ = DRIVER(cuDevicePrimaryCtxRetain, &context_, ordinal_); });
  HEDDLE_TRY(startup_);
  return DRIVER(cuCtxPushCurrent_v2, context_);
}

Device::PopContext::~PopContext() {
  CUcontext popped = nullptr;
  HEDDLE_DRIVER_FUNCTION(cuCtxPopCurrent_v2)(&popped);
}

Platform& Platform::get() {
  static Platform* const instance = [] {
    const auto platform = std::make_shared<Platform>();
    platform->retain();
    int count = 0;
    HEDDLE_DRIVER_FUNCTION(cuDeviceGetCount)(&count);
    if (!client::processDriver())
      std::fprintf(stderr, "heddle: OpenCL has no device: %s\n", client::processDriver().error().message.c_str());
    for (int ordinal = 0; ordinal < count; ++ordinal) platform->devices_.push_back(std::make_shared<Device>(ordinal));
    return platform.get();
  }();
  return *instance;
}

Status Platform::check(cl_platform_id handle) {
  if (handle != nullptr) HEDDLE_TRY(find(handle));
  return {};
}

std::string Platform::versionText() { return "OpenCL 3.0 heddle " + std::string(version()); }

// The CPU device is a GPU to the programs that ask what it is, and serves those that ask for a CPU too.
Result<std::vector<Device*>> Platform::devicesOfType(cl_device_type type) const {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                    CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  if (type != CL_DEVICE_TYPE_ALL && (type == 0 || (type & ~kKnown) != 0)) {
    return failure(CL_INVALID_DEVICE_TYPE, "there is no such type of device");
  }
  const cl_device_type served = CL_DEVICE_TYPE_GPU | (client::extension() != nullptr ? CL_DEVICE_TYPE_CPU : 0);
  std::vector<Device*> found;
  for (const Shared<Device>& device : devices_) {
    if ((type & served) != 0 || ((type & CL_DEVICE_TYPE_DEFAULT) != 0 && found.empty())) found.push_back(device.get());
  }
  if (!found.empty()) return found;
  if (devices_.empty()) return failure(CL_DEVICE_NOT_FOUND, client::processDriver().error().message);
  return failure(CL_DEVICE_NOT_FOUND, (type & CL_DEVICE_TYPE_CPU) != 0
                                          ? "heddle is using a real GPU; HEDDLE_DEVICE=cpu selects the CPU device"
                                          : "heddle has no device of this type");
}

std::vector<cl_name_version> withVersion(const std::vector<const char*>& names, cl_version version) {
  std::vector<cl_name_version> list;
  for (const char* name : names) {
    cl_name_version& entry = list.emplace_back(cl_name_version{.version = version});
    std::snprintf(entry.name, sizeof entry.name, "%s", name);
  }
  return list;
}

std::string spaced(const std::vector<const char*>& names) {
  std::string text;
  for (const char* name : names) text.append(text.empty() ? "" : " ").append(name);
  return text;
}

std::vector<const char*> platformExtensions() { return {"cl_khr_icd"}; }

}  // namespace heddle::opencl
