// What the runtime remembers for each host thread.
#pragma once

#include "cuda.h"
#include "cuda_runtime_api.h"

namespace heddle::runtime {

/// It has no constructor and no destructor to run, so it is sound in static destructors and in threads that end.
struct ThreadState {
  cudaError_t lastError = cudaSuccess;
  /// The call in progress came through a _ptsz or _ptds twin, so stream 0 is this thread's own.
  bool perThreadStream = false;
  /// The device to start when the driver has no current context.
  int device = 0;
  /// The primary context that the runtime last made current here.
  CUcontext primary = nullptr;
  /// How many resets of a device this thread has caught up with.
  unsigned resetsSeen = 0;
};

inline constinit thread_local ThreadState thisThread;

}  // namespace heddle::runtime
