// host-pointer-on-device: the kernel is given an ordinary array, which a GPU cannot reach.
// Fix: pass memory from cudaMalloc, and copy the result back.
#include <cstdio>

__global__ void number(int* seats) {
  seats[threadIdx.x] = threadIdx.x + 1;  // BUG
}

int main() {
  int seats[32] = {};
  number<<<1, 32>>>(seats);  // BUG
  std::printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}
