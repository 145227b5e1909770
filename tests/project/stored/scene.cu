// A program for a release to build. It is right, unless it is given an argument.
#include <cstdio>

__constant__ int kFactor = 3;
__managed__ int total;

__global__ void scale(int* values) {
  __shared__ int tile[32];
  tile[threadIdx.x] = kFactor * threadIdx.x;
  __syncthreads();
  values[blockIdx.x * 32 + threadIdx.x] = tile[31 - threadIdx.x];
  atomicAdd(&total, 1);
}

int main(int count, char**) {
  const bool isFaulty = count > 1;
  int *values, first = 0;
  cudaMalloc(&values, 64 * sizeof(int));
  scale<<<isFaulty ? 3 : 2, 32>>>(values);
  cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
  if (isFaulty) cudaMemset(values, 0, 1 << 20);
  if (!isFaulty) cudaFree(values);
  std::printf("%d %d\n", first, total);
}
