// Multiplies two matrices tile by tile. A block loads each element into shared memory once, and uses it 16 times.
#include <cstdio>

#include "check.h"

constexpr int kTile = 16;

// Each thread computes one element of c. The size need not be a multiple of the tile's.
__global__ void multiply(const float* a, const float* b, float* c, int n) {
  __shared__ float tileA[kTile][kTile];
  __shared__ float tileB[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y;
  const int column = blockIdx.x * kTile + x;

  float sum = 0;
  for (int start = 0; start < n; start += kTile) {
    // A thread outside the matrix loads zeros. It may not return, because all must reach the barriers.
    tileA[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    tileB[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
    __syncthreads();  // The tiles are complete.

    for (int k = 0; k < kTile; ++k) sum += tileA[y][k] * tileB[k][x];
    __syncthreads();  // All have finished with them, so the next turn may overwrite them.
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

int main() {
  const int n = 250;
  float *a, *b, *c;
  CUDA_CHECK(cudaMallocManaged(&a, n * n * sizeof(float)));
  CUDA_CHECK(cudaMallocManaged(&b, n * n * sizeof(float)));
  CUDA_CHECK(cudaMallocManaged(&c, n * n * sizeof(float)));
  for (int i = 0; i < n * n; ++i) {  // Small whole numbers, so that every sum is exact.
    a[i] = i % 7;
    b[i] = i % 11;
  }

  const int tiles = (n + kTile - 1) / kTile;
  multiply<<<dim3(tiles, tiles), dim3(kTile, kTile)>>>(a, b, c, n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());

  int wrong = 0;
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      float sum = 0;
      for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
      wrong += c[row * n + column] != sum;
    }
  }
  std::printf("a product of %d x %d matrices: %d wrong\n", n, n, wrong);

  CUDA_CHECK(cudaFree(a));
  CUDA_CHECK(cudaFree(b));
  CUDA_CHECK(cudaFree(c));
  return wrong == 0 ? 0 : 1;
}
