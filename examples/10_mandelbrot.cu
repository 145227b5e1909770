// Draws the Mandelbrot set with a thread for each character. Threads of one warp leave the loop at different times,
// and those that have finished wait for the rest.
#include <cstdio>

#include "check.h"

constexpr int kWidth = 78, kHeight = 29;

// __host__ __device__ compiles a function for both sides, so that the host can check the picture.
__host__ __device__ char shade(int column, int row) {
  const double real = -2.1 + 2.8 * column / kWidth;
  const double imaginary = 2.4 * (row - (kHeight - 1) / 2.0) / kHeight;
  double x = 0, y = 0;
  for (int step = 0; step < 40; ++step) {
    if (x * x + y * y > 4) return "  ..::-=+*"[step < 20 ? step / 2 : 9];
    const double nextX = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = nextX;
  }
  return '#';
}

__global__ void draw(char* picture) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < kWidth && row < kHeight) picture[row * kWidth + column] = shade(column, row);
}

int main() {
  char* picture;
  CUDA_CHECK(cudaMallocManaged(&picture, kWidth * kHeight));

  const dim3 block(16, 8);
  const dim3 grid((kWidth + block.x - 1) / block.x, (kHeight + block.y - 1) / block.y);
  draw<<<grid, block>>>(picture);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());

  int wrong = 0;
  for (int row = 0; row < kHeight; ++row) {
    std::printf("%.*s\n", kWidth, picture + row * kWidth);
    for (int column = 0; column < kWidth; ++column) wrong += picture[row * kWidth + column] != shade(column, row);
  }
  std::printf("%d wrong\n", wrong);

  CUDA_CHECK(cudaFree(picture));
  return wrong == 0 ? 0 : 1;
}
