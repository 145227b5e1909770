// A transpose moves as many bytes as a copy, and can be almost as fast. The argument is the side of the matrix.
#include "ladder.h"

// Step 1, in blocks of 32 x 8. A warp reads along a row, but writes down a column: a sector for each lane.
__global__ void transposeNaive(const float* in, float* out, int n) {
  const int x = blockIdx.x * 32 + threadIdx.x;
  const int y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) out[x * n + y + j] = in[(y + j) * n + x];
}

// Turns the tile at (left, top) in shared memory, so that global memory is both read and written along rows.
template <int kTile, int kRows, int kPadding>
__device__ void transposeTile(const float* __restrict__ in, float* __restrict__ out, int n, int left, int top) {
  __shared__ float tile[kTile][kTile + kPadding];
  const int x = threadIdx.x, y = threadIdx.y;
#pragma unroll
  for (int j = 0; j < kTile; j += kRows) {
    for (int i = 0; i < kTile; i += 32) tile[y + j][x + i] = in[(top + y + j) * n + left + x + i];
  }
  __syncthreads();
#pragma unroll
  for (int j = 0; j < kTile; j += kRows) {
    for (int i = 0; i < kTile; i += 32) out[(left + y + j) * n + top + x + i] = tile[x + i][y + j];
  }
}

// Step 2. Global memory is now used well. But a column of the tile lies in one bank, which serves the lanes in turn.
__global__ void transposeTiled(const float* in, float* out, int n) {
  transposeTile<32, 8, 0>(in, out, n, blockIdx.x * 32, blockIdx.y * 32);
}

// Step 3. One more word in each row spreads a column over all 32 banks.
__global__ void transposePadded(const float* in, float* out, int n) {
  transposeTile<32, 8, 1>(in, out, n, blockIdx.x * 32, blockIdx.y * 32);
}

// Step 4. Blocks start in the order of blockIdx.x. With the indices exchanged, those that run together write whole
// rows of the output, and DRAM suffers less from scattered reads than from scattered writes.
__global__ void transposeReordered(const float* in, float* out, int n) {
  transposeTile<32, 8, 1>(in, out, n, blockIdx.y * 32, blockIdx.x * 32);
}

// Step 5, in blocks of 32 x 16. A larger tile reads longer runs, and has twice the loads on their way for each thread.
__global__ void transposeLarge(const float* in, float* out, int n) {
  transposeTile<64, 16, 1>(in, out, n, blockIdx.y * 64, blockIdx.x * 64);
}

bool isTranspose(const std::vector<float>& a, const std::vector<float>& b, int n) {
  bool same = true;
  for (int top = 0; top < n; top += 16) {  // In strips, for the sake of the host's cache.
    for (int x = 0; x < n; ++x) {
      for (int y = top; y < top + 16; ++y) same &= a[y * n + x] == b[x * n + y];
    }
  }
  return same;
}

int main(int count, char** arguments) {
  const int n = sizeFromArguments(count, arguments, 512, 64, 32768);
  const std::vector<float> matrix = randomFloats(n * n);
  DeviceFloats in(matrix), out(n * n);
  std::vector<float> result;

  const auto step = [&](const char* name, void (*kernel)(const float*, float*, int), int tile) {
    const double time = bestMicroseconds([&] { kernel<<<dim3(n / tile, n / tile), dim3(32, tile / 4)>>>(in, out, n); });
    out.moveTo(result);
    report(name, time, 2.0 * out.bytes(), "GB/s", isTranspose(matrix, result, n));
  };
  step("naive", transposeNaive, 32);
  step("tiled", transposeTiled, 32);
  step("padded", transposePadded, 32);
  step("reordered", transposeReordered, 32);
  step("large", transposeLarge, 64);
}
