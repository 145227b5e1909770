// data-race: threadIdx starts again at 0 in each block, so every block takes the first 256 scores, and none the rest.
// Fix: i = blockIdx.x * blockDim.x + threadIdx.x.
#include <cstdio>
#include <vector>

__global__ void addBonus(int* scores, int n) {
  int i = threadIdx.x;
  if (i < n) scores[i] += 5;  // BUG
}

int main() {
  const int n = 1024;
  std::vector<int> host(n, 70);
  int* scores;
  cudaMalloc(&scores, n * sizeof(int));
  cudaMemcpy(scores, host.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  addBonus<<<n / 256, 256>>>(scores, n);
  cudaMemcpy(host.data(), scores, n * sizeof(int), cudaMemcpyDeviceToHost);
  std::printf("the first score is %d, and the last %d\n", host.front(), host.back());
  cudaFree(scores);
}
