// The runtime's part in the frame of an entry point.
#pragma once

#include <cstdint>

#include "api/entry/frame.h"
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
  const void* returnAddress;
  DefaultStream stream = DefaultStream::Legacy;

  const void* caller() const { return returnAddress; }
  static const HeddleExtension* watcher() { return observedDriver.load(std::memory_order_acquire); }
  static int resultOf(cudaError_t code) { return code; }
  static const char* nameOf(cudaError_t code);

  /// Records a failure as the thread's last error.
  cudaError_t conclude(cudaError_t code) const {
    // "Not ready" answers a question, and is no failure.
    const bool hasFailed = code != cudaSuccess && code != cudaErrorNotReady && needs != Needs::LastError;
    if (hasFailed) thisThread.lastError = code;
    thisThread.failedCall = hasFailed ? name : nullptr;
    return code;
  }
  cudaError_t conclude(const Status& status) const;
};

template <class Work>
cudaError_t enter(const Call& call, const Work& work) {
  thisThread.defaultStream = call.stream;
  if (call.needs == Needs::Driver || call.needs == Needs::Context) {
    if (const cudaError_t failed = loadDriver()) return call.conclude(failed);
  }
  return entry::frame(call, [&] {
    if (call.needs == Needs::Context) HEDDLE_TRY(ensureContext());
    cudaError_t result = cudaSuccess;
    do {
      result = work();
    } while (result == cudaErrorContextIsDestroyed && reviveContext());
    return result;
  });
}

/// The program learns of this error, so it needs no hint at its end.
cudaError_t lookAt(cudaError_t error);

/// The whole of an entry point that heddle does not support.
cudaError_t refuse(const char* name, const void* caller);

}  // namespace heddle::runtime
