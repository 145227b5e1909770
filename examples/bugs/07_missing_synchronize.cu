// stream-race: a launch returns at once, so the host may print before the kernel has run.
// Fix: call cudaDeviceSynchronize() after the launch.
#include <cstdio>

__global__ void square(int* squares) {
  squares[threadIdx.x] = threadIdx.x * threadIdx.x;  // BUG
}

int main() {
  int* squares;
  cudaMallocManaged(&squares, 32 * sizeof(int));
  square<<<1, 32>>>(squares);
  std::printf("7 squared is %d\n", squares[7]);  // BUG
  cudaFree(squares);
}
