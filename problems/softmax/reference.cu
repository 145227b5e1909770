__device__ float sumOfWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

// A warp takes a row.
__global__ void softmax(const float* in, float* out, int rows, int columns) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  in += row * columns;
  out += row * columns;
  float most = -1e30f, sum = 0;
  for (int k = threadIdx.x; k < columns; k += 32) most = fmaxf(most, in[k]);
  for (int distance = 16; distance > 0; distance /= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, distance));
  for (int k = threadIdx.x; k < columns; k += 32) sum += expf(in[k] - most);
  const float scale = 1 / sumOfWarp(sum);
  for (int k = threadIdx.x; k < columns; k += 32) out[k] = expf(in[k] - most) * scale;
}

void solve(const float* in, float* out, int rows, int columns) {
  softmax<<<(rows + 3) / 4, dim3(32, 4)>>>(in, out, rows, columns);
}
