// Vector addition with managed memory, which both the host and the device can use. There is nothing to copy.
#include <cstdio>

#include "check.h"

__global__ void add(const float* a, float* b, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) b[i] += a[i];
}

int main() {
  const int n = 1 << 20;
  float *a, *b;
  CUDA_CHECK(cudaMallocManaged(&a, n * sizeof(float)));
  CUDA_CHECK(cudaMallocManaged(&b, n * sizeof(float)));
  for (int i = 0; i < n; ++i) {
    a[i] = i;
    b[i] = 1;
  }

  add<<<(n + 255) / 256, 256>>>(a, b, n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());  // No copy waits for the kernel now, so the host has to.

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += b[i] != i + 1;
  std::printf("%d elements: %d wrong\n", n, wrong);

  CUDA_CHECK(cudaFree(a));
  CUDA_CHECK(cudaFree(b));
  return wrong == 0 ? 0 : 1;
}
