// What every entry point does around its work.
#pragma once

#include <cstdint>
#include <new>

#include "api/runtime/contexts.h"

namespace heddle::runtime {

/// What must exist before a call does its work.
enum class Needs : uint8_t {
  LastError,  ///< Nothing, and its result is the last error, not a new one.
  Nothing,
  Driver,
  Context,
};

struct Call {
  const char* name;
  Needs needs;
  bool perThreadStream = false;
};

/// Provides what the call needs, and tells the observers that it begins. Sets `observer` if it did tell one.
cudaError_t beginCall(const Call& call, const void* caller, const HeddleExtension*& observer);

/// Records a failure as the thread's last error, and tells the observer.
cudaError_t endCall(const Call& call, cudaError_t result, const HeddleExtension* observer);

template <class Work>
cudaError_t enter(const Call& call, const void* caller, Work work) {
  const HeddleExtension* observer = nullptr;
  cudaError_t result = cudaSuccess;
  try {
    result = beginCall(call, caller, observer);
    if (result == cudaSuccess) {
      do {
        result = work();
      } while (result == cudaErrorContextIsDestroyed && reviveContext());
    }
  } catch (const std::bad_alloc&) {
    result = cudaErrorMemoryAllocation;
  }
  return result == cudaSuccess && observer == nullptr ? result : endCall(call, result, observer);
}

/// The whole of an entry point that heddle does not support.
cudaError_t refuse(const char* name, const void* caller);

}  // namespace heddle::runtime
