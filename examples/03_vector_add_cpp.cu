// Vector addition again. Host code is ordinary C++, so it can use the standard library.
#include <algorithm>
#include <iostream>
#include <vector>

#include "check.h"

__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

// A kernel cannot use a std::vector, whose elements lie in host memory. It gets a copy of them.
float* copyToDevice(const std::vector<float>& values) {
  float* copy;
  CUDA_CHECK(cudaMalloc(&copy, values.size() * sizeof(float)));
  CUDA_CHECK(cudaMemcpy(copy, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
  return copy;
}

int main() {
  const int n = 1 << 20;
  std::vector<float> sum(n);
  float* a = copyToDevice(std::vector<float>(n, 1));
  float* b = copyToDevice(std::vector<float>(n, 2));
  float* c = copyToDevice(sum);

  add<<<(n + 255) / 256, 256>>>(a, b, c, n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(sum.data(), c, n * sizeof(float), cudaMemcpyDeviceToHost));
  for (float* array : {a, b, c}) CUDA_CHECK(cudaFree(array));

  const auto right = std::count(sum.begin(), sum.end(), 3.0F);
  std::cout << "1 + 2 = 3 in " << right << " of " << n << " elements\n";
  return right == n ? 0 : 1;
}
