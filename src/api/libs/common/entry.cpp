#include "api/libs/common/entry.h"

#include <cstdio>

#include "api/entry/frame.h"

namespace heddle::libs {
namespace {

thread_local const char* callName = "";

struct LibraryCall {
  const char* name;
  const void* returnAddress;
  CUresult cause = CUDA_ERROR_UNKNOWN;

  const void* caller() const { return returnAddress; }
  static const HeddleExtension* watcher() { return client::watcher(); }
  int resultOf(int /*status*/) const { return cause; }
  static const char* nameOf(int status) { return kLibrary.nameOf(status); }

  int conclude(const Status& status) {
    if (status) return 0;
    const Error& error = status.error();
    if (!error.message.empty()) std::fprintf(stderr, "heddle: %s: %s\n", name, error.message.c_str());
    cause = error.code.valueOr(CUDA_ERROR_UNKNOWN);
    return error.code.numberOr(cause == CUDA_ERROR_OUT_OF_MEMORY ? kLibrary.outOfMemory : kLibrary.failed);
  }
};

Status checkCpuDevice() {
  if (client::extension() != nullptr) return {};
  if (!client::processDriver()) return failure(kLibrary.unavailable, client::processDriver().error().message);
  return failure(kLibrary.unavailable,
                 std::string("on a real GPU this needs NVIDIA's ") + kLibrary.soname +
                     ", which was not found or lacks it; add its folder to LD_LIBRARY_PATH, or set HEDDLE_DEVICE=cpu");
}

}  // namespace

Status getProperty(libraryPropertyType part, int* value) {
  if (part < MAJOR_VERSION || part > PATCH_LEVEL) return invalidValue("there is no such property");
  return give(value, kLibrary.version[part]);
}

Status ensureContext() {
  CUcontext context = nullptr;
  HEDDLE_TRY(HEDDLE_DRIVER(cuCtxGetCurrent, &context));
  if (context != nullptr) return {};
  HEDDLE_TRY(HEDDLE_DRIVER(cuDevicePrimaryCtxRetain, &context, 0));
  return HEDDLE_DRIVER(cuCtxSetCurrent, context);
}

const char* currentCall() { return callName; }

int enter(const char* name, const void* caller, Status (*body)(void*), void* data) {
  callName = name;
  return entry::frame(LibraryCall{name, caller}, [&]() -> Status {
    HEDDLE_TRY(checkCpuDevice());
    return body(data);
  });
}

int refuse(const char* name, const void* caller) {
  return enter(name, caller, []() -> Status {
    return failure(kLibrary.notSupported, kLibrary.refusesQuietly ? "" : "not supported on the CPU device");
  });
}

}  // namespace heddle::libs
