#include "api/runtime/call.h"

#include <cstdio>

#include "api/runtime/api.h"

namespace heddle::runtime {

const char* Call::nameOf(cudaError_t code) { return api::cudaGetErrorName(code); }

cudaError_t Call::conclude(const Status& status) const {
  return conclude(status ? cudaSuccess : runtimeError(status.error().code.valueOr(CUDA_ERROR_UNKNOWN)));
}

cudaError_t refuse(const char* name, const void* caller) {
  return enter({name, Needs::Nothing, caller}, [name] {
    std::fprintf(stderr, "heddle: %s is not supported\n", name);
    return cudaErrorNotSupported;
  });
}

/// heddle's compiler calls this where the program throws an error away.
extern "C" [[gnu::visibility("default")]] void __cudaDiscardError() {
  if (const HeddleExtension* observer = observedDriver.load(std::memory_order_acquire)) observer->discardError();
}

}  // namespace heddle::runtime
