// The platform and its devices.
#include <cstring>

#include "api/opencl/device.h"
#include "api/opencl/enter.h"
#include "api/opencl/timeline.h"

namespace heddle::opencl {
namespace {

template <class Handle>
Status giveHandles(const std::vector<Handle>& handles, cl_uint room, Handle* to, cl_uint* count) {
  if (to == nullptr && count == nullptr) return invalidValue("there is nowhere to put the answer");
  if (to != nullptr && room == 0) return invalidValue("the array has no entries");
  if (to != nullptr) std::copy_n(handles.begin(), std::min<size_t>(room, handles.size()), to);
  if (count != nullptr) *count = handles.size();
  return {};
}

Status checkDevice(cl_device_id handle) {
  HEDDLE_TRY(Device::find(handle));
  return {};
}

}  // namespace

extern "C" {

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return enter([&] { return giveHandles({Platform::get().handle()}, room, platforms, count); });
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return clGetPlatformIDs(room, platforms, count);
}

void* clGetExtensionFunctionAddress(const char* name) {
  const auto is = [&](const char* known) { return name != nullptr && std::strcmp(name, known) == 0; };
  if (is("clIcdGetPlatformIDsKHR")) return reinterpret_cast<void*>(&clIcdGetPlatformIDsKHR);
  if (is("clGetPlatformInfo")) return reinterpret_cast<void*>(&clGetPlatformInfo);  // Loaders look for it here.
  if (is("clGetKernelSubGroupInfoKHR")) return reinterpret_cast<void*>(&clGetKernelSubGroupInfo);
  return nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return Platform::find(platform) ? clGetExtensionFunctionAddress(name) : nullptr;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* value, size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_TRY(Platform::check(platform));
    const Answer answer(room, value, size);
    switch (name) {
      case CL_PLATFORM_NAME:
      case CL_PLATFORM_VENDOR:
        return answer.text(Platform::kVendor);
      case CL_PLATFORM_PROFILE:
        return answer.text(Platform::kProfile);
      case CL_PLATFORM_VERSION:
        return answer.text(Platform::versionText());
      case CL_PLATFORM_NUMERIC_VERSION:
        return answer.as<cl_version>(Platform::kVersion);
      case CL_PLATFORM_EXTENSIONS:
        return answer.text(spaced(platformExtensions()));
      case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return answer.list(withVersion(platformExtensions(), CL_MAKE_VERSION(1, 0, 0)));
      case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return answer.as<cl_ulong>(1);
      case CL_PLATFORM_ICD_SUFFIX_KHR:
        return answer.text("HEDDLE");
      default:
        return unknownQuery(name);
    }
  });
}

cl_int clUnloadCompiler() { return CL_SUCCESS; }  // The compiler is another program.

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return enter([&] { return Platform::check(platform); });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  return enter([&]() -> Status {
    HEDDLE_TRY(Platform::check(platform));
    HEDDLE_TRY(giveHandles({}, room, devices, count));
    HEDDLE_LET(found, Platform::get().devicesOfType(type));
    std::vector<cl_device_id> handles(found.size());
    std::ranges::transform(found, handles.begin(), &Device::handle);
    return giveHandles(handles, room, devices, count);
  });
}

cl_int clGetDeviceInfo(cl_device_id handle, cl_device_info name, size_t room, void* value, size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_LET(device, Device::find(handle));
    return describeDevice(*device, name, {room, value, size});
  });
}

cl_int clRetainDevice(cl_device_id device) {
  return enter([&] { return checkDevice(device); });
}

cl_int clReleaseDevice(cl_device_id device) {
  return enter([&] { return checkDevice(device); });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* time) { return clGetDeviceAndHostTimer(device, time, time); }

// Events are timed on the host's clock.
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* onDevice, cl_ulong* onHost) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkDevice(device));
    if (onDevice == nullptr || onHost == nullptr) return invalidValue("there is nowhere to put the time");
    *onDevice = *onHost = hostTime();
    return {};
  });
}

}  // extern "C"
}  // namespace heddle::opencl
