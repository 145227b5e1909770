__global__ void step(const float* in, float* out, int rows, int columns) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows || column >= columns) return;
  const int at = row * columns + column;
  const bool isInner = row > 0 && row < rows - 1 && column > 0 && column < columns - 1;
  out[at] = isInner ? 0.25f * (in[at - 1] + in[at + 1] + in[at - columns] + in[at + columns]) : in[at];
}

void solve(const float* in, float* out, int rows, int columns) {
  step<<<dim3((columns + 31) / 32, (rows + 7) / 8), dim3(32, 8)>>>(in, out, rows, columns);
}
