#include "api/runtime/call.h"

#include <atomic>
#include <cstdio>

#include "api/runtime/api.h"
#include "support/hints.h"

namespace heddle::runtime {
namespace {

/// The first failure whose result the program threw away.
constinit std::atomic<const char*> ignoredCall = nullptr;
constinit cudaError_t ignoredError = cudaSuccess;
constinit std::atomic<bool> hasLookedAtError = false;

[[gnu::destructor]] void hintAtIgnoredError() {
  if (ignoredCall == nullptr || hasLookedAtError || ignoredError == cudaErrorCudartUnloading || !wantsHints()) return;
  std::fprintf(stderr,
               "heddle: hint: %s failed with %s, and the program never looked; `heddle check` finds the cause\n",
               ignoredCall.load(), api::cudaGetErrorName(ignoredError));
}

}  // namespace

cudaError_t lookAt(cudaError_t error) {
  if (error != cudaSuccess) hasLookedAtError = true;
  return error;
}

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
  const char* none = nullptr;
  if (thisThread.failedCall != nullptr && ignoredCall.compare_exchange_strong(none, thisThread.failedCall))
    ignoredError = thisThread.lastError;
  if (const HeddleExtension* observer = observedDriver.load(std::memory_order_acquire)) observer->discardError();
}

}  // namespace heddle::runtime
