#include "api/opencl/driver.h"

#include <atomic>
#include <cstdio>

namespace heddle::opencl {

const runtime::DriverChoice& driver() {
  static const auto* const choice = new runtime::DriverChoice(runtime::chooseDriver());
  return *choice;
}

bool isObserved() { return driver().extension != nullptr && driver().extension->observed != 0; }

void* driverSymbol(const char* name) { return driver().library.find(name); }

Status checkDriver(CUresult result) {
  if (result == CUDA_SUCCESS) return {};
  const char* words = driver().extension != nullptr ? driver().extension->lastErrorMessage() : nullptr;
  if (words == nullptr || *words == '\0') DRIVER_FUNCTION(cuGetErrorString)(result, &words);
  const std::string message = words != nullptr ? words : "the driver failed";
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return failure(CL_MEM_OBJECT_ALLOCATION_FAILURE, message);
  static constinit std::atomic<CUresult> explained = CUDA_SUCCESS;
  if (explained.exchange(result) != result && result != CUDA_ERROR_DEINITIALIZED && !isObserved()) {
    std::fprintf(stderr, "heddle: OpenCL: %s\n", message.c_str());
  }
  return failure(CL_OUT_OF_RESOURCES, message);
}

}  // namespace heddle::opencl
