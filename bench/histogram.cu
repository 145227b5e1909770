// A grid-stride loop with atomics on shared bins, merged with global atomics.
#include "harness/on_cuda.h"

#define BINS 256

__global__ void histogram(const unsigned char* data, unsigned int* bins, int n) {
  __shared__ unsigned int block_bins[BINS];
  int t = threadIdx.x;

  block_bins[t] = 0;
  __syncthreads();
  int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) atomicAdd(&block_bins[data[i]], 1u);
  __syncthreads();
  atomicAdd(&bins[t], block_bins[t]);
}

#include "histogram.h"
