// Transposes a matrix in two ways, and times each with events.
// Memory is fastest when neighbouring threads use neighbouring addresses.
#include <cstdio>
#include <vector>

#include "check.h"

constexpr int kSize = 4096;
constexpr int kTile = 32;
constexpr int kRows = 8;  // A block of 32 x 8 threads moves a tile of 32 x 32 elements.
constexpr size_t kBytes = sizeof(float) * kSize * kSize;

// Reads along rows, but neighbouring threads write a whole row apart.
__global__ void transposeNaive(const float* in, float* out) {
  const int x = blockIdx.x * kTile + threadIdx.x;
  const int y = blockIdx.y * kTile + threadIdx.y;
  for (int j = 0; j < kTile; j += kRows) out[x * kSize + y + j] = in[(y + j) * kSize + x];
}

// Turns each tile in shared memory, so that it both reads and writes along rows.
__global__ void transposeTiled(const float* in, float* out) {
  __shared__ float tile[kTile][kTile + 1];  // The extra column spreads each column over all 32 banks.

  int x = blockIdx.x * kTile + threadIdx.x;
  int y = blockIdx.y * kTile + threadIdx.y;
  for (int j = 0; j < kTile; j += kRows) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * kSize + x];

  __syncthreads();  // Each thread now reads what others wrote.

  x = blockIdx.y * kTile + threadIdx.x;
  y = blockIdx.x * kTile + threadIdx.y;
  for (int j = 0; j < kTile; j += kRows) out[(y + j) * kSize + x] = tile[threadIdx.x][threadIdx.y + j];
}

// Returns the number of wrong elements.
int measure(const char* name, void (*kernel)(const float*, float*), const float* in, float* out) {
  const dim3 grid(kSize / kTile, kSize / kTile), block(kTile, kRows);
  cudaEvent_t start, stop;
  CUDA_CHECK(cudaEventCreate(&start));
  CUDA_CHECK(cudaEventCreate(&stop));
  CUDA_CHECK(cudaMemset(out, 0, kBytes));

  kernel<<<grid, block>>>(in, out);  // The first launch also loads the kernel, so it is not timed.
  CUDA_CHECK(cudaEventRecord(start));
  kernel<<<grid, block>>>(in, out);
  CUDA_CHECK(cudaEventRecord(stop));
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaEventSynchronize(stop));

  float milliseconds;
  CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  CUDA_CHECK(cudaEventDestroy(start));
  CUDA_CHECK(cudaEventDestroy(stop));

  std::vector<float> result(kSize * kSize);
  CUDA_CHECK(cudaMemcpy(result.data(), out, kBytes, cudaMemcpyDeviceToHost));
  int wrong = 0;
  for (int y = 0; y < kSize; ++y) {
    for (int x = 0; x < kSize; ++x) wrong += result[y * kSize + x] != x * kSize + y;
  }
  // Each element is read once and written once.
  std::printf("%s: %.2f ms, %.1f GB/s, %d wrong\n", name, milliseconds, 2e-6 * kBytes / milliseconds, wrong);
  return wrong;
}

int main() {
  std::vector<float> matrix(kSize * kSize);
  for (int i = 0; i < kSize * kSize; ++i) matrix[i] = i;

  float *in, *out;
  CUDA_CHECK(cudaMalloc(&in, kBytes));
  CUDA_CHECK(cudaMalloc(&out, kBytes));
  CUDA_CHECK(cudaMemcpy(in, matrix.data(), kBytes, cudaMemcpyHostToDevice));

  int wrong = measure("naive", transposeNaive, in, out);
  wrong += measure("tiled", transposeTiled, in, out);

  CUDA_CHECK(cudaFree(in));
  CUDA_CHECK(cudaFree(out));
  return wrong == 0 ? 0 : 1;
}
