// Sums an array. The 32 threads of a warp pass values to each other with shuffles, which need no memory.
#include <cstdio>

#include "check.h"

constexpr int kThreads = 256;

// Each step folds the upper half of the values onto the lower half. Lane 0 ends with the sum of all 32.
__device__ int sumOfWarp(int value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(0xffffffff, value, distance);
  return value;
}

__global__ void sum(const int* values, int n, int* total) {
  __shared__ int warpSums[kThreads / 32];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;

  const int warpSum = sumOfWarp(i < n ? values[i] : 0);
  if (lane == 0) warpSums[warp] = warpSum;
  __syncthreads();

  if (warp == 0) {
    const int blockSum = sumOfWarp(lane < kThreads / 32 ? warpSums[lane] : 0);
    if (lane == 0) atomicAdd(total, blockSum);  // Blocks cannot wait for each other, so each adds its own part.
  }
}

int main() {
  const int n = 1000000;
  int *values, *total;
  CUDA_CHECK(cudaMallocManaged(&values, n * sizeof(int)));
  CUDA_CHECK(cudaMallocManaged(&total, sizeof(int)));
  int expected = 0;
  for (int i = 0; i < n; ++i) {
    values[i] = i % 100;
    expected += values[i];
  }
  *total = 0;

  sum<<<(n + kThreads - 1) / kThreads, kThreads>>>(values, n, total);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());

  const int result = *total;
  std::printf("the sum of %d elements is %d on the device and %d on the host\n", n, result, expected);
  CUDA_CHECK(cudaFree(values));
  CUDA_CHECK(cudaFree(total));
  return result == expected ? 0 : 1;
}
