#include "api/libs/common/entry.h"

#include <cstdio>

#include "api/libs/common/driver.h"

namespace heddle::libs {
namespace {

thread_local const char* callName = "";

Status runOnCpuDevice(Status (*body)(void*), void* data) {
  if (extension() == nullptr) {
    if (driverFunction("cuInit") == nullptr)
      return Error{"there is no driver; see `heddle info`", kLibrary.unavailable};
    return Error{std::string("on a real GPU this needs NVIDIA's ") + kLibrary.soname +
                     ", which was not found or lacks it; add its folder to LD_LIBRARY_PATH, or set HEDDLE_DEVICE=cpu",
                 kLibrary.unavailable};
  }
  try {
    return body(data);
  } catch (const std::bad_alloc&) {
    return Error{"the host is out of memory", kLibrary.outOfMemory};
  } catch (const std::exception& exception) {
    return Error{exception.what()};
  }
}

}  // namespace

Status getProperty(libraryPropertyType part, int* value) {
  if (part < MAJOR_VERSION || part > PATCH_LEVEL) return invalidValue("there is no such property");
  return give(value, kLibrary.version[part]);
}

const char* currentCall() { return callName; }

int enter(const char* name, const void* caller, Status (*body)(void*), void* data) {
  const bool observed = extension() != nullptr && extension()->observed != 0;
  callName = name;
  if (observed) extension()->beginCall(name, caller);
  const Status status = runOnCpuDevice(body, data);
  if (observed) extension()->endCall(0, nullptr);  // Observers know the runtime's codes alone.
  if (status) return 0;
  const Error& error = status.error();
  if (!error.message.empty()) std::fprintf(stderr, "heddle: %s: %s\n", name, error.message.c_str());
  return error.code.numberOr(kLibrary.failed);
}

}  // namespace heddle::libs
