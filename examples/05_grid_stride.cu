// A grid-stride loop lets any number of threads cover any number of elements.
#include <cstdio>

#include "check.h"

__global__ void increment(int* values, int n) {
  const int stride = gridDim.x * blockDim.x;  // The number of threads in the whole grid.
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) values[i] += 1;
}

int main() {
  const int n = 1000000;
  int* values;
  CUDA_CHECK(cudaMallocManaged(&values, n * sizeof(int)));
  for (int i = 0; i < n; ++i) values[i] = i;

  cudaDeviceProp device;
  CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
  const int blocks = 4 * device.multiProcessorCount;

  increment<<<1, 1>>>(values, n);         // One thread does it all, which is good for debugging.
  increment<<<1, 256>>>(values, n);       // One block.
  increment<<<blocks, 256>>>(values, n);  // As many blocks as suit this device.
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += values[i] != i + 3;
  std::printf("grids of 1, 256 and %d threads each covered %d elements: %d wrong\n", blocks * 256, n, wrong);

  CUDA_CHECK(cudaFree(values));
  return wrong == 0 ? 0 : 1;
}
