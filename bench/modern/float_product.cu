// link: -lcublas
// Float products in which each thread keeps an 8 by 8 tile of the result in registers.
#include "product.h"

__device__ float4 four(const float* from) { return *reinterpret_cast<const float4*>(from); }
__device__ void put(float* to, float4 value) { *reinterpret_cast<float4*>(to) = value; }

/// The thread's tile is in one piece, and A's is transposed on its way to shared memory.
__global__ void solid(const float* a, const float* b, float* c, int n) {
  constexpr int kTile = 128, kDepth = 8;
  __shared__ __align__(16) float left[kDepth][kTile], right[kDepth][kTile];
  const int row = threadIdx.x / 16 * 8, column = threadIdx.x % 16 * 8;
  a += (blockIdx.y * kTile + threadIdx.x / 2) * n + threadIdx.x % 2 * 4;
  b += threadIdx.x / 32 * n + blockIdx.x * kTile + threadIdx.x % 32 * 4;
  float sums[8][8] = {};
  for (int first = 0; first < n; first += kDepth) {
    const float4 piece = four(a + first);
    float* to = &left[threadIdx.x % 2 * 4][threadIdx.x / 2];
    to[0] = piece.x, to[kTile] = piece.y, to[2 * kTile] = piece.z, to[3 * kTile] = piece.w;
    put(&right[threadIdx.x / 32][threadIdx.x % 32 * 4], four(b + first * n));
    __syncthreads();
    for (int k = 0; k < kDepth; ++k) {
      float x[8], y[8];
      for (int i = 0; i < 8; ++i) x[i] = left[k][row + i], y[i] = right[k][column + i];
      for (int i = 0; i < 8; ++i) {
        for (int j = 0; j < 8; ++j) sums[i][j] += x[i] * y[j];
      }
    }
    __syncthreads();
  }
  c += (blockIdx.y * kTile + row) * n + blockIdx.x * kTile + column;
  for (int i = 0; i < 8; ++i) {
    for (int j = 0; j < 8; j += 4) put(c + i * n + j, {sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]});
  }
}

/// The tile is four pieces of 4 by 4, against bank conflicts, and the next operands are fetched during the arithmetic.
__global__ void __launch_bounds__(256) doubleBuffered(const float* a, const float* b, float* c, int n) {
  constexpr int kTile = 128, kDepth = 8;
  __shared__ __align__(16) float left[2][kDepth][kTile + 4], right[2][kDepth][kTile];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int row = warp / 2 * 32 + lane / 8 * 4, column = warp % 2 * 64 + lane % 8 * 4;
  a += (blockIdx.y * kTile + threadIdx.x / 2) * n + threadIdx.x % 2 * 4;
  b += warp * n + blockIdx.x * kTile + lane * 4;
  const auto keep = [&](int stage, float4 x, float4 y) {
    const float parts[] = {x.x, x.y, x.z, x.w};
    for (int i = 0; i < 4; ++i) left[stage][threadIdx.x % 2 * 4 + i][threadIdx.x / 2] = parts[i];
    put(&right[stage][warp][lane * 4], y);
  };
  keep(0, four(a), four(b));
  __syncthreads();
  float sums[8][8] = {};
  for (int next = kDepth, stage = 0; next <= n; next += kDepth, stage ^= 1) {
    float4 nextX = {}, nextY = {};
    if (next < n) nextX = four(a + next), nextY = four(b + next * n);
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
      __align__(16) float x[8], y[8];
      put(x, four(&left[stage][k][row])), put(x + 4, four(&left[stage][k][row + 16]));
      put(y, four(&right[stage][k][column])), put(y + 4, four(&right[stage][k][column + 32]));
#pragma unroll
      for (int i = 0; i < 64; ++i) sums[i / 8][i % 8] += x[i / 8] * y[i % 8];
    }
    if (next < n) keep(stage ^ 1, nextX, nextY);
    __syncthreads();
  }
  c += (blockIdx.y * kTile + row) * n + blockIdx.x * kTile + column;
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    const float* from = &sums[i / 2][i % 2 * 4];
    put(c + (i / 8 * 16 + i / 2 % 4) * n + i % 2 * 32, {from[0], from[1], from[2], from[3]});
  }
}

/// A square block, whose threads' rows and columns are interleaved.
__global__ void interleaved(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n) {
  constexpr int kTile = 128, kDepth = 16;
  __shared__ __align__(16) float left[kTile][kDepth], right[kDepth][kTile];
  const int thread = threadIdx.y * 16 + threadIdx.x;
  float sums[8][8] = {};
  for (int first = 0; first < n; first += kDepth) {
    for (int i = thread * 4; i < kTile * kDepth; i += 1024) {
      put(&left[i / kDepth][i % kDepth], four(a + (blockIdx.y * kTile + i / kDepth) * n + first + i % kDepth));
      put(&right[i / kTile][i % kTile], four(b + (first + i / kTile) * n + blockIdx.x * kTile + i % kTile));
    }
    __syncthreads();
#pragma unroll 4
    for (int k = 0; k < kDepth; ++k) {
      for (int i = 0; i < 8; ++i) {
        for (int j = 0; j < 8; ++j) sums[i][j] += left[threadIdx.y + 16 * i][k] * right[k][threadIdx.x + 16 * j];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 8; ++i) {
    for (int j = 0; j < 8; ++j)
      c[(blockIdx.y * kTile + threadIdx.y + 16 * i) * n + blockIdx.x * kTile + threadIdx.x + 16 * j] = sums[i][j];
  }
}

int main(int count, char** arguments) {
  Suite suite(count, arguments);
  Product<float> p(suite, /*hasColumnsOfB=*/false);
  const auto run = [&](const char* name, auto kernel, dim3 block) {
    const auto launch = [&] { kernel<<<dim3(p.n / 128, p.n / 128), block>>>(p.a.device, p.b.device, p.c.device, p.n); };
    suite.run(name, launch, [&] { return p.isRight(); });
  };
  run("solid", solid, 256);
  run("double_buffered", doubleBuffered, 256);
  run("interleaved*", interleaved, dim3(16, 16));
}
