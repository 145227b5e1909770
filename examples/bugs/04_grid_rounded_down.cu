// uninitialized-read: 300 / 128 is 2, so 256 threads run, and the last 44 cubes are never written.
// Fix: launch (n + 127) / 128 blocks.
#include <cstdio>
#include <vector>

__global__ void cube(int* cubes, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) cubes[i] = i * i * i;
}

int main() {
  const int n = 300;
  std::vector<int> host(n);
  int* cubes;
  cudaMalloc(&cubes, n * sizeof(int));
  cube<<<n / 128, 128>>>(cubes, n);
  cudaMemcpy(host.data(), cubes, n * sizeof(int), cudaMemcpyDeviceToHost);  // BUG
  std::printf("%d cubed is %d\n", n - 1, host.back());
  cudaFree(cubes);
}
