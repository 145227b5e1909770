#include "api/client/driver.h"

#include "os/threads.h"

namespace heddle::client {
namespace {

constinit const Result<Driver>* chosen = nullptr;

void choose() {
  const Result<Device> device = deviceInEnvironment();
  chosen = new Result<Driver>(device ? Driver::open(*device) : device.error());
}

}  // namespace

const Result<Driver>& processDriver() {
  static constinit os::Once once;
  once.call(choose);
  return *chosen;
}

const HeddleExtension* extension() {
  const Result<Driver>& driver = processDriver();
  return driver ? driver->extension : nullptr;
}

const HeddleExtension* watcher() {
  const HeddleExtension* table = extension();
  return table != nullptr && table->observed != 0 ? table : nullptr;
}

Status explain(CUresult result) {
  if (result == CUDA_SUCCESS) return {};
  HEDDLE_TRY(processDriver());
  const char* words = extension() != nullptr ? extension()->lastErrorMessage() : nullptr;
  if (words == nullptr || *words == '\0') HEDDLE_DRIVER_FUNCTION(cuGetErrorString)(result, &words);
  return failure(result, words != nullptr ? words : "the driver failed");
}

void* findFunction(const char* name, DefaultStream stream) {
  const Result<Driver>& driver = processDriver();
  if (!driver) return nullptr;
  if (stream == DefaultStream::PerThread) {
    for (const char* suffix : {"_ptsz", "_ptds"}) {
      if (void* twin = driver->library.find((std::string(name) + suffix).c_str())) return twin;
    }
  }
  return driver->library.find(name);
}

}  // namespace heddle::client
