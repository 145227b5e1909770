// Contexts.
#include <set>

#include "api/opencl/context.h"
#include "api/opencl/enter.h"

namespace heddle::opencl {
namespace {

Result<std::vector<cl_context_properties>> readContextProperties(const cl_context_properties* list) {
  if (list == nullptr) return std::vector<cl_context_properties>();
  std::set<cl_context_properties> seen;
  const cl_context_properties* at = list;
  for (; *at != 0; at += 2) {
    if (!seen.insert(*at).second) return failure(CL_INVALID_PROPERTY, "a property is given twice");
    if (*at == CL_CONTEXT_PLATFORM) {
      HEDDLE_TRY(Platform::find(reinterpret_cast<cl_platform_id>(at[1])));
    } else if (*at != CL_CONTEXT_INTEROP_USER_SYNC) {
      return failure(CL_INVALID_PROPERTY, "heddle has no such property of a context, and shares nothing with OpenGL");
    }
  }
  return std::vector(list, at + 1);
}

template <class FindDevices>
Result<cl_context> makeContext(const cl_context_properties* list, Context::Listener listener, void* data,
                               FindDevices findDevices) {
  HEDDLE_LET(properties, readContextProperties(list));
  if (listener == nullptr && data != nullptr) return invalidValue("there is data for a callback, but no callback");
  HEDDLE_LET(devices, findDevices());
  return std::make_shared<Context>(devices, properties, listener, data)->handOut();
}

Result<std::vector<Device*>> distinctDevices(cl_uint count, const cl_device_id* handles) {
  if (count == 0 || handles == nullptr) return invalidValue("the list of devices is empty");
  std::vector<Device*> devices;
  for (cl_uint at = 0; at < count; ++at) {
    HEDDLE_LET(device, Device::find(handles[at]));
    if (std::ranges::count(devices, device.get()) == 0) devices.push_back(device.get());
  }
  return devices;
}

}  // namespace

extern "C" {

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           Context::Listener listener, void* data, cl_int* code) {
  return create<cl_context>(
      code, [&] { return makeContext(properties, listener, data, [&] { return distinctDevices(count, devices); }); });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                   Context::Listener listener, void* data, cl_int* code) {
  return create<cl_context>(code, [&] {
    return makeContext(properties, listener, data, [&] { return Platform::get().devicesOfType(type); });
  });
}

cl_int clRetainContext(cl_context context) {
  return enter([&] { return Context::retainHandle(context); });
}

cl_int clReleaseContext(cl_context context) {
  return enter([&] { return Context::releaseHandle(context); });
}

cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t room, void* value, size_t* size) {
  return enter([&]() -> Status {
    HEDDLE_LET(context, Context::find(handle));
    const Answer answer(room, value, size);
    switch (name) {
      case CL_CONTEXT_REFERENCE_COUNT:
        return answer.as<cl_uint>(context->references());
      case CL_CONTEXT_NUM_DEVICES:
        return answer.as<cl_uint>(context->devices().size());
      case CL_CONTEXT_DEVICES:
        return answer.list(context->deviceHandles());
      case CL_CONTEXT_PROPERTIES:
        return answer.list(context->properties());
      default:
        return unknownQuery(name);
    }
  });
}

cl_int clSetContextDestructorCallback(cl_context handle, DestructorCallbacks<cl_context>::Function function,
                                      void* data) {
  return enter([&]() -> Status {
    HEDDLE_LET(context, Context::find(handle));
    return context->whenDestroyed.add(function, data);
  });
}

// Programs ask this before they ask whether there are images at all.
cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags, cl_mem_object_type, cl_uint, cl_image_format*,
                                  cl_uint* count) {
  return enter([&]() -> Status {
    HEDDLE_TRY(Context::find(context));
    if (count != nullptr) *count = 0;
    return {};
  });
}

}  // extern "C"
}  // namespace heddle::opencl
