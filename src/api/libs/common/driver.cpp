#include "api/libs/common/driver.h"

#include <cuda_runtime_api.h>

namespace heddle::libs {

// The runtime holds the rules that choose a driver, so asking it gives the one that the program uses.
void* driverFunction(const char* name) {
  constexpr unsigned kApiVersion = 12000;
  void* function = nullptr;
  const cudaError_t result = cudaGetDriverEntryPointByVersion(name, &function, kApiVersion, cudaEnableLegacyStream);
  return result == cudaSuccess ? function : nullptr;
}

const HeddleExtension* extension() {
  static const void* const table = [] {
    auto* const getTable = reinterpret_cast<decltype(&cuGetExportTable)>(driverFunction("cuGetExportTable"));
    const void* found = nullptr;
    return getTable != nullptr && getTable(&found, &kHeddleExtensionId) == CUDA_SUCCESS ? found : nullptr;
  }();
  return static_cast<const HeddleExtension*>(table);
}

Status checkDriver(CUresult result) {
  if (result == CUDA_SUCCESS) return {};
  return Error{extension()->lastErrorMessage()};
}

Status ensureContext() {
  CUcontext context = nullptr;
  HEDDLE_TRY(HEDDLE_DRIVER(cuInit, 0));
  HEDDLE_TRY(HEDDLE_DRIVER(cuCtxGetCurrent, &context));
  if (context != nullptr) return {};
  HEDDLE_TRY(HEDDLE_DRIVER(cuDevicePrimaryCtxRetain, &context, 0));
  return HEDDLE_DRIVER(cuCtxSetCurrent, context);
}

}  // namespace heddle::libs
