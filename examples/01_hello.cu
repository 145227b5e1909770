// The smallest CUDA program: eight threads each print a line.
#include <cstdio>

// A __global__ function is a kernel. The host starts it, and every thread on the device runs it once.
__global__ void hello() { printf("Hello from thread %d of block %d\n", threadIdx.x, blockIdx.x); }

int main() {
  hello<<<2, 4>>>();  // 2 blocks of 4 threads. The blocks may run in either order.

  // A launch returns at once. Without this wait the program would end before the kernel had printed.
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
