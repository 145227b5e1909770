#include "api/runtime/driver.h"

#include <cstdio>

#include "os/this_process.h"
#include "os/threads.h"

namespace heddle::runtime {
namespace {

constexpr cudaError_t kNotLoaded = cudaErrorNotReady;

constinit std::atomic<cudaError_t> loadResult = kNotLoaded;

/// A driver's threads and devices do not survive fork. As on a GPU, the child's calls fail.
void disableAfterFork() {
  observedDriver = nullptr;
  loadResult = cudaErrorInitializationError;
}

void loadOnce() {
  if (const Result<client::Driver>& driver = client::processDriver(); !driver) {
    std::fprintf(stderr, "heddle: %s\n", driver.error().message.c_str());
    const CUresult error = driver.error().code.valueOr(CUDA_ERROR_UNKNOWN);
    loadResult = error == CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER ? cudaErrorInsufficientDriver : runtimeError(error);
    return;
  }
  observedDriver = client::watcher();
  os::callInForkedChild(disableAfterFork);
  loadResult = cudaSuccess;
}

}  // namespace

cudaError_t loadDriver() {
  const cudaError_t result = loadResult.load(std::memory_order_acquire);
  if (result != kNotLoaded) [[likely]]
    return result;
  static constinit os::Once once;
  once.call(loadOnce);
  return loadResult;
}

cudaError_t runtimeError(CUresult result) {
  // The two APIs give an error the same number. The few that only the driver has are unknown to programs.
  switch (static_cast<int>(result)) {
#define HEDDLE_ERROR(name, code, text) case code:
#include "heddle/runtime/errors.def"
#undef HEDDLE_ERROR
    return static_cast<cudaError_t>(result);
  }
  return cudaErrorUnknown;
}

}  // namespace heddle::runtime
