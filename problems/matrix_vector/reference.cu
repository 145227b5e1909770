__device__ float sumOfWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

// A warp takes a row.
__global__ void multiply(const float* a, const float* x, float* y, int rows, int columns) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  float sum = 0;
  for (int k = threadIdx.x; k < columns; k += 32) sum += a[row * columns + k] * x[k];
  sum = sumOfWarp(sum);
  if (threadIdx.x == 0) y[row] = sum;
}

void solve(const float* a, const float* x, float* y, int rows, int columns) {
  multiply<<<(rows + 3) / 4, dim3(32, 4)>>>(a, x, y, rows, columns);
}
