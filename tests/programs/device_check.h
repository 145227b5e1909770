// Checks inside kernels. A failure prints its line, and `finishDevice` counts it.
#pragma once

#include "check.h"

static __device__ int deviceFailures;

#define DEVICE_CHECK(...)                                                      \
  do {                                                                         \
    if (!(__VA_ARGS__) && atomicAdd(&deviceFailures, 1) < 20) {                \
      printf("%s:%d: failed in thread %u\n", __FILE__, __LINE__, threadIdx.x); \
    }                                                                          \
  } while (false)

/// The program's exit status.
inline int finishDevice() {
  int count = 0;
  CHECK_OK(cudaMemcpyFromSymbol(&count, deviceFailures, sizeof count));
  CHECK_EQ(count, 0);
  return finish();
}
