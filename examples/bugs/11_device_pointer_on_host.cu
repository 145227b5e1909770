// device-pointer-on-host: memory from cudaMalloc is on the GPU, and the host crashes when it follows the pointer.
// Fix: fill an array on the host, and send it with cudaMemcpy.
#include <cstdio>

int main() {
  const int n = 100;
  float* weights;
  cudaMalloc(&weights, n * sizeof(float));
  for (int i = 0; i < n; ++i) weights[i] = 1.0f / n;  // BUG
  std::printf("the weights are set\n");
  cudaFree(weights);
}
