// A block of 16 x 16 threads makes 64 x 64 results.
__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float left[64][16], right[16][64];
  const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 64 + y, first = blockIdx.x * 64 + x;
  float sums[4][4] = {};
  for (int depth = 0; depth < k; depth += 16) {
#pragma unroll
    for (int i = 0; i < 64; i += 16) {
      left[y + i][x] = top + i < m && depth + x < k ? a[(top + i) * k + depth + x] : 0;
      right[y][x + i] = first + i < n && depth + y < k ? b[(depth + y) * n + first + i] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < 16; ++step) {
      for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) sums[i][j] += left[y + 16 * i][step] * right[step][x + 16 * j];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      if (top + 16 * i < m && first + 16 * j < n) c[(top + 16 * i) * n + first + 16 * j] = sums[i][j];
    }
  }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply<<<dim3((n + 63) / 64, (m + 63) / 64), dim3(16, 16)>>>(a, b, c, m, n, k);
}
