#include "api/runtime/driver.h"

#include <cstdio>
#include <string>

#include "api/client/driver_choice.h"
#include "os/this_process.h"
#include "os/threads.h"

namespace heddle::runtime {
namespace {

constexpr cudaError_t kNotLoaded = cudaErrorNotReady;

constinit std::atomic<cudaError_t> loadResult = kNotLoaded;
constinit os::Library driverLibrary;
constinit const HeddleExtension* extensionTable = nullptr;

/// A driver's threads and devices do not survive fork. As on a GPU, the child's calls fail.
void disableAfterFork() {
  observedDriver = nullptr;
  loadResult = cudaErrorInitializationError;
}

void loadOnce() {
  const DriverChoice choice = chooseDriver();
  if (!choice.library) {
    std::fprintf(stderr, "heddle: %s\n", choice.reason.c_str());
    const bool missingOrOld = choice.error == CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER;
    loadResult = missingOrOld ? cudaErrorInsufficientDriver : runtimeError(choice.error);
    return;
  }
  driverLibrary = choice.library;
  extensionTable = choice.extension;
  if (extensionTable != nullptr && extensionTable->observed != 0) observedDriver = extensionTable;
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

const HeddleExtension* driverExtension() { return extensionTable; }

void* findDriverSymbol(const char* name, bool perThreadStream) {
  if (perThreadStream) {
    for (const char* suffix : {"_ptsz", "_ptds"}) {
      if (void* twin = driverLibrary.find((std::string(name) + suffix).c_str())) return twin;
    }
  }
  return driverLibrary.find(name);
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
