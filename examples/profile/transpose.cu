// Three ways to transpose a matrix. `heddle profile` tells why the first two are slow on a GPU.
#include <cstdio>

#include "../check.h"

constexpr int n = 4096;

// Each block of 32 x 8 threads moves a tile of 32 x 32 elements.
__global__ void naive(float* out, const float* in) {
  const int x = blockIdx.x * 32 + threadIdx.x;
  const int y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) {
    out[x * n + y + j] = in[(y + j) * n + x];
  }
}

__global__ void tiled(float* out, const float* in) {
  __shared__ float tile[32][32];
  const int x = threadIdx.x, y = threadIdx.y;
  in += (blockIdx.y * n + blockIdx.x) * 32;
  out += (blockIdx.x * n + blockIdx.y) * 32;
  for (int j = 0; j < 32; j += 8) {
    tile[y + j][x] = in[(y + j) * n + x];
  }
  __syncthreads();
  for (int j = 0; j < 32; j += 8) {
    out[(y + j) * n + x] = tile[x][y + j];
  }
}

__global__ void padded(float* out, const float* in) {
  __shared__ float tile[32][33];
  const int x = threadIdx.x, y = threadIdx.y;
  in += (blockIdx.y * n + blockIdx.x) * 32;
  out += (blockIdx.x * n + blockIdx.y) * 32;
  for (int j = 0; j < 32; j += 8) {
    tile[y + j][x] = in[(y + j) * n + x];
  }
  __syncthreads();
  for (int j = 0; j < 32; j += 8) {
    out[(y + j) * n + x] = tile[x][y + j];
  }
}

int main() {
  const size_t bytes = sizeof(float) * n * n;
  float *matrix, *first, *second;
  CUDA_CHECK(cudaMallocHost(&matrix, bytes));
  CUDA_CHECK(cudaMalloc(&first, bytes));
  CUDA_CHECK(cudaMalloc(&second, bytes));
  for (int i = 0; i < n * n; ++i) matrix[i] = i;

  // Three transposes in a row make one.
  const dim3 grid(n / 32, n / 32), block(32, 8);
  CUDA_CHECK(cudaMemcpy(first, matrix, bytes, cudaMemcpyHostToDevice));
  naive<<<grid, block>>>(second, first);
  tiled<<<grid, block>>>(first, second);
  padded<<<grid, block>>>(second, first);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(matrix, second, bytes, cudaMemcpyDeviceToHost));

  int wrong = 0;
  for (int i = 0; i < n * n; ++i) wrong += matrix[i] != i % n * n + i / n;
  std::printf("%d wrong\n", wrong);
  CUDA_CHECK(cudaFree(first));
  CUDA_CHECK(cudaFree(second));
  CUDA_CHECK(cudaFreeHost(matrix));
  return wrong == 0 ? 0 : 1;
}
