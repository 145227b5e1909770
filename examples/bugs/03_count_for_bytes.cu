// uninitialized-read: cudaMemcpy takes bytes. Given a count of floats, it copies a quarter of them.
// Fix: copy n * sizeof(float).
#include <cstdio>
#include <vector>

__global__ void toKelvin(float* degrees, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) degrees[i] = degrees[i] + 273.15f;  // BUG
}

int main() {
  const int n = 512;
  std::vector<float> host(n, 20);
  float* degrees;
  cudaMalloc(&degrees, n * sizeof(float));
  cudaMemcpy(degrees, host.data(), n, cudaMemcpyHostToDevice);
  toKelvin<<<n / 256, 256>>>(degrees, n);
  cudaMemcpy(host.data(), degrees, n * sizeof(float), cudaMemcpyDeviceToHost);
  std::printf("from %g to %g\n", host.front(), host.back());
  cudaFree(degrees);
}
