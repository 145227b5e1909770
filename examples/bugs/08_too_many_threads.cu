// api-error: a block has at most 1024 threads. The launch fails, and says so only if it is asked.
// Fix: launch 8 blocks of 256, and call cudaGetLastError() after it.
#include <cstdio>

__global__ void greet() {
  if (blockIdx.x == 0 && threadIdx.x == 0) printf("hello from the device\n");
}

int main() {
  greet<<<1, 2048>>>();  // BUG
  cudaDeviceSynchronize();
  std::printf("hello from the host\n");
}
