// Errors, versions, and the driver's own entry points.
#include <utility>

#include "api/runtime/api.h"
#include "api/runtime/call.h"

namespace heddle::runtime {
namespace {

struct ErrorText {
  const char* name;
  const char* description;
};

ErrorText errorText(cudaError_t error) {
  switch (error) {
#define HEDDLE_ERROR(name, code, text) \
  case name:                           \
    return {#name, text};
#include "heddle/runtime/errors.def"
#undef HEDDLE_ERROR
  }
  return {"unrecognized error code", "unrecognized error code"};
}

}  // namespace

// A sticky error needs nothing here: the driver gives it again at every call.
cudaError_t api::cudaGetLastError() { return lookAt(std::exchange(thisThread.lastError, cudaSuccess)); }

cudaError_t api::cudaPeekAtLastError() { return lookAt(thisThread.lastError); }

const char* api::cudaGetErrorName(cudaError_t error) { return errorText(lookAt(error)).name; }

const char* api::cudaGetErrorString(cudaError_t error) { return errorText(lookAt(error)).description; }

cudaError_t api::cudaDriverGetVersion(int* version) {
  if (version == nullptr) return cudaErrorInvalidValue;
  *version = 0;  // The answer where there is no driver.
  return loadDriver() == cudaSuccess ? DRIVER(cuDriverGetVersion)(version) : cudaSuccess;
}

cudaError_t api::cudaRuntimeGetVersion(int* version) {
  if (version == nullptr) return cudaErrorInvalidValue;
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t api::cudaGetDriverEntryPoint(const char* symbol, void** function, unsigned long long flags,
                                         cudaDriverEntryPointQueryResult* status) {
  int version = 0;
  HEDDLE_TRY(DRIVER(cuDriverGetVersion)(&version));
  return api::cudaGetDriverEntryPointByVersion(symbol, function, std::min(version, CUDART_VERSION), flags, status);
}

cudaError_t api::cudaGetDriverEntryPointByVersion(const char* symbol, void** function, unsigned version,
                                                  unsigned long long flags, cudaDriverEntryPointQueryResult* status) {
  const bool perThreadStream =
      std::exchange(thisThread.defaultStream, DefaultStream::Legacy) == DefaultStream::PerThread;
  if (flags == cudaEnableDefault && perThreadStream) flags = cudaEnablePerThreadDefaultStream;
  return DRIVER(cuGetProcAddress_v2)(symbol, function, version, flags, status);
}

}  // namespace heddle::runtime
