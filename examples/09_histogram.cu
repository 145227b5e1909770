// Counts how often each face of a die comes up. When threads do `count += 1` at once, they lose each other's
// additions. With atomicAdd they do not.
#include <cstdio>
#include <random>

#include "check.h"

constexpr int kFaces = 6;

__global__ void histogram(const int* rolls, int n, int* counts) {
  __shared__ int blockCounts[kFaces];  // Each block counts by itself first, so that fewer threads compete.
  if (threadIdx.x < kFaces) blockCounts[threadIdx.x] = 0;
  __syncthreads();

  const int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) atomicAdd(&blockCounts[rolls[i]], 1);
  __syncthreads();

  if (threadIdx.x < kFaces) atomicAdd(&counts[threadIdx.x], blockCounts[threadIdx.x]);
}

int main() {
  const int n = 600000;
  int *rolls, *counts;
  CUDA_CHECK(cudaMallocManaged(&rolls, n * sizeof(int)));
  CUDA_CHECK(cudaMallocManaged(&counts, kFaces * sizeof(int)));
  std::mt19937 random;
  int expected[kFaces] = {};
  for (int i = 0; i < n; ++i) {
    rolls[i] = random() % kFaces;
    ++expected[rolls[i]];
  }

  CUDA_CHECK(cudaMemset(counts, 0, kFaces * sizeof(int)));
  histogram<<<64, 256>>>(rolls, n, counts);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());

  int wrong = 0;
  for (int face = 0; face < kFaces; ++face) {
    std::printf("face %d: %6d times\n", face + 1, counts[face]);
    wrong += counts[face] != expected[face];
  }
  std::printf("%d wrong\n", wrong);

  CUDA_CHECK(cudaFree(rolls));
  CUDA_CHECK(cudaFree(counts));
  return wrong == 0 ? 0 : 1;
}
