#include <cuda_fp16.h>

#include <mma.h>

using namespace nvcuda;

// Each of a block's four warps makes 2 x 2 fragments.
__global__ void multiply(const __half* a, const __half* b, float* c, int n, int k) {
  const int row = blockIdx.y * 64 + threadIdx.y / 2 * 32, column = blockIdx.x * 64 + threadIdx.y % 2 * 32;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);
  for (int depth = 0; depth < k; depth += 16) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> left[2];
    wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major> right[2];
    for (int i = 0; i < 2; ++i) {
      wmma::load_matrix_sync(left[i], a + (row + 16 * i) * k + depth, k);
      wmma::load_matrix_sync(right[i], b + depth * n + column + 16 * i, n);
    }
    for (int i = 0; i < 4; ++i) wmma::mma_sync(sums[i], left[i / 2], right[i % 2], sums[i]);
  }
  for (int i = 0; i < 4; ++i)
    wmma::store_matrix_sync(c + (row + i / 2 * 16) * n + column + i % 2 * 16, sums[i], n, wmma::mem_row_major);
}

void solve(const __half* a, const __half* b, float* c, int m, int n, int k) {
  multiply<<<dim3(n / 64, m / 64), dim3(32, 4)>>>(a, b, c, n, k);
}
