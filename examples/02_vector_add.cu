// Adds two vectors in the five steps of most CUDA programs: allocate, copy in, launch, copy out, free.
#include <cstdio>
#include <cstdlib>

#include "check.h"

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;  // Each thread takes one element.
  if (i < n) c[i] = a[i] + b[i];                        // The last block may have threads to spare.
}

// Returns the number of wrong elements.
int addVectors(int n) {
  const size_t bytes = n * sizeof(float);
  float* a = static_cast<float*>(std::malloc(bytes));
  float* b = static_cast<float*>(std::malloc(bytes));
  float* c = static_cast<float*>(std::malloc(bytes));
  for (int i = 0; i < n; ++i) {
    a[i] = i;
    b[i] = 2 * i;
  }

  // The device has memory of its own. The host may not read or write through these pointers.
  float *deviceA, *deviceB, *deviceC;
  CUDA_CHECK(cudaMalloc(&deviceA, bytes));
  CUDA_CHECK(cudaMalloc(&deviceB, bytes));
  CUDA_CHECK(cudaMalloc(&deviceC, bytes));
  CUDA_CHECK(cudaMemcpy(deviceA, a, bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(deviceB, b, bytes, cudaMemcpyHostToDevice));

  const int threads = 256;
  const int blocks = (n + threads - 1) / threads;  // Rounded up, so that every element has a thread.
  add<<<blocks, threads>>>(deviceA, deviceB, deviceC, n);
  CUDA_CHECK(cudaGetLastError());  // A launch returns nothing, so ask whether it was accepted.

  CUDA_CHECK(cudaMemcpy(c, deviceC, bytes, cudaMemcpyDeviceToHost));  // This waits for the kernel.
  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += c[i] != a[i] + b[i];
  std::printf("%d elements in %d blocks, with %d threads to spare: %d wrong\n", n, blocks, blocks * threads - n, wrong);

  CUDA_CHECK(cudaFree(deviceA));
  CUDA_CHECK(cudaFree(deviceB));
  CUDA_CHECK(cudaFree(deviceC));
  std::free(a);
  std::free(b);
  std::free(c);
  return wrong;
}

int main() {
  int wrong = addVectors(1 << 20);
  wrong += addVectors(1000000);
  return wrong == 0 ? 0 : 1;
}
