#include "api/runtime/call.h"

#include <cstdio>

#include "api/runtime/api.h"

namespace heddle::runtime {

cudaError_t beginCall(const Call& call, const void* caller, const HeddleExtension*& observer) {
  thisThread.perThreadStream = call.perThreadStream;
  if (call.needs >= Needs::Driver) HEDDLE_TRY(loadDriver());
  observer = observedDriver.load(std::memory_order_acquire);
  if (observer != nullptr) [[unlikely]]
    observer->beginCall(call.name, caller);
  return call.needs == Needs::Context ? ensureContext() : cudaSuccess;
}

cudaError_t endCall(const Call& call, cudaError_t result, const HeddleExtension* observer) {
  // "Not ready" answers a question, and is no failure.
  if (result != cudaSuccess && result != cudaErrorNotReady && call.needs != Needs::LastError) {
    thisThread.lastError = result;
  }
  if (observer != nullptr) observer->endCall(result, result == cudaSuccess ? nullptr : api::cudaGetErrorName(result));
  return result;
}

cudaError_t refuse(const char* name, const void* caller) {
  return enter({name, Needs::Nothing}, caller, [name] {
    std::fprintf(stderr, "heddle: %s is not supported\n", name);
    return cudaErrorNotSupported;
  });
}

/// heddle's compiler calls this where the program throws an error away.
extern "C" [[gnu::visibility("default")]] void __cudaDiscardError() {
  if (const HeddleExtension* observer = observedDriver.load(std::memory_order_acquire)) observer->discardError();
}

}  // namespace heddle::runtime
