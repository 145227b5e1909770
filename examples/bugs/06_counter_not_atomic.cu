// data-race: many threads read the counter at once, and each writes back that value plus one.
// Fix: atomicAdd(count, 1).
#include <cstdio>

__global__ void countMultiples(int* count, int divisor) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i % divisor == 0) *count += 1;  // BUG
}

int main() {
  int host = 0;
  int* count;
  cudaMalloc(&count, sizeof(int));
  cudaMemset(count, 0, sizeof(int));
  countMultiples<<<4, 256>>>(count, 4);
  cudaMemcpy(&host, count, sizeof(int), cudaMemcpyDeviceToHost);
  std::printf("%d multiples of 4 below 1024\n", host);
  cudaFree(count);
}
