// What the runtime remembers for each host thread.
#pragma once

#include "api/client/driver.h"
#include "cuda_runtime_api.h"

namespace heddle::runtime {

using client::DefaultStream;

/// It has no constructor and no destructor to run, so it is sound in static destructors and in threads that end.
struct ThreadState {
  cudaError_t lastError = cudaSuccess;
  /// The name of the latest call, if that failed.
  const char* failedCall = nullptr;
  /// What stream 0 means in the call in progress, which may have come through a _ptsz or _ptds twin.
  DefaultStream defaultStream = DefaultStream::Legacy;
  /// The device to start when the driver has no current context.
  int device = 0;
  /// The primary context that the runtime last made current here.
  CUcontext primary = nullptr;
  /// How many resets of a device this thread has caught up with.
  unsigned resetsSeen = 0;
};

inline constinit thread_local ThreadState thisThread;

}  // namespace heddle::runtime
