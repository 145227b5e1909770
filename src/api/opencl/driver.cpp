#include "api/opencl/driver.h"

#include <atomic>
#include <cstdio>

namespace heddle::opencl {

Status checkDriver(CUresult result) {
  if (result == CUDA_SUCCESS) return {};
  const std::string message = client::explain(result).error().message;
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return failure(CL_MEM_OBJECT_ALLOCATION_FAILURE, message);
  static constinit std::atomic<CUresult> explained = CUDA_SUCCESS;
  if (explained.exchange(result) != result && result != CUDA_ERROR_DEINITIALIZED && client::watcher() == nullptr) {
    std::fprintf(stderr, "heddle: OpenCL: %s\n", message.c_str());
  }
  return failure(CL_OUT_OF_RESOURCES, message);
}

}  // namespace heddle::opencl
