// out-of-bounds: four blocks of 256 are 1024 threads, and there are only 1000 prices.
// Fix: put `if (i < n)` before the access.
#include <cstdio>
#include <vector>

__global__ void addTax(float* prices, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  prices[i] *= 1.25f;  // BUG
}

int main() {
  const int n = 1000;
  std::vector<float> host(n, 8);
  float* prices;
  cudaMalloc(&prices, n * sizeof(float));
  cudaMemcpy(prices, host.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  addTax<<<(n + 255) / 256, 256>>>(prices, n);
  cudaMemcpy(host.data(), prices, n * sizeof(float), cudaMemcpyDeviceToHost);
  std::printf("the last price is %g\n", host.back());
  cudaFree(prices);
}
