// Blocks, kernels and host threads that wait for each other, and grids of every shape.
#include <cfenv>

#include "check.h"

__global__ void countVisits(int* visits) {
  if (threadIdx.x == 0) visits[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x] += 1;
}

// More blocks than the GPU holds at once, each of which waits for the one before.
__global__ void passAlong(volatile int* turn) {
  if (threadIdx.x != 0) return;
  while (*turn != blockIdx.x) continue;
  *turn = blockIdx.x + 1;
}

__global__ void meet(int* arrived) {
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) continue;
  }
  __syncthreads();
}

__global__ void rally(volatile int* ball, int side, int strokes) {
  for (int stroke = side; stroke < strokes; stroke += 2) {
    while (*ball != stroke) continue;
    *ball = stroke + 1;
  }
}

__global__ void add(float* values) { values[0] += values[1]; }

void everyBlockRunsOnce() {
  for (const dim3 grid : {dim3(1), dim3(1001), dim3(1, 333), dim3(7, 5, 11)}) {
    Managed<int> visits(grid.x * grid.y * grid.z);
    for (int launch = 0; launch < 50; ++launch) countVisits<<<grid, 32>>>(visits);
    CHECK_OK(cudaDeviceSynchronize());
    for (const int count : visits) CHECK_EQ(count, 50);
  }
}

void blocksWaitForEachOther() {
  Managed<int> counters(2);
  passAlong<<<5000, 32>>>(counters);
  meet<<<264, 64>>>(counters + 1);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(counters[0], 5000);
  CHECK_EQ(counters[1], 264);
}

void streamsWaitForEachOther() {
  Managed<int> ball(1);
  cudaStream_t streams[2];
  for (int side = 0; side < 2; ++side) {
    CHECK_OK(cudaStreamCreate(&streams[side]));
    rally<<<1, 1, 0, streams[side]>>>(ball, side, 10);
  }
  CHECK_OK(cudaStreamSynchronize(streams[0]));
  CHECK_OK(cudaStreamSynchronize(streams[1]));
  CHECK_EQ(ball[0], 10);
}

void theHostPlaysAgainstAKernel() {
  static int word = 0;
  volatile int* ball = &word;
  CHECK_OK(cudaHostRegister(&word, sizeof word, cudaHostRegisterMapped));
  rally<<<1, 1>>>(ball, 0, 9);
  for (int stroke = 1; stroke < 9; stroke += 2) {
    while (*ball != stroke) continue;
    CHECK_EQ(cudaStreamQuery(0), cudaErrorNotReady);
    *ball = stroke + 1;
  }
  while (cudaStreamQuery(0) == cudaErrorNotReady) continue;
  CHECK_EQ(*ball, 9);
  CHECK_OK(cudaHostUnregister(&word));
}

void theHostsRoundingDoesNotReachKernels() {
  Managed<float> values = {1, 0x1p-30F};
  std::fesetround(FE_UPWARD);
  add<<<1, 1>>>(values);
  CHECK_OK(cudaDeviceSynchronize());
  std::fesetround(FE_TONEAREST);
  CHECK_EQ(values[0], 1);
}

int main() {
  everyBlockRunsOnce();
  blocksWaitForEachOther();
  streamsWaitForEachOther();
  theHostPlaysAgainstAKernel();
  theHostsRoundingDoesNotReachKernels();
  return finish();
}
