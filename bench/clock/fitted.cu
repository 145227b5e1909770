// Kernels of today's kinds, to fit the time model to. unseen.cu is kept for checking it.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "lab.h"

using namespace nvcuda;

__global__ void productNaive(const float* a, const float* b, float* c, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = threadIndex();
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

template <bool kIsAsync>
__global__ void productStaged(const float* a, const float* b, float* c, int n) {
  __shared__ float left[2][16][16], right[2][16][16];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = threadIndex();
  const auto fetch = [&](int k) {
    if (kIsAsync) {
      __pipeline_memcpy_async(&left[k / 16 % 2][y][x], &a[row * n + k + x], 4);
      __pipeline_memcpy_async(&right[k / 16 % 2][y][x], &b[(k + y) * n + column], 4);
      __pipeline_commit();
    } else {
      left[k / 16 % 2][y][x] = a[row * n + k + x];
      right[k / 16 % 2][y][x] = b[(k + y) * n + column];
    }
  };
  float sum = 0;
  fetch(0);
  for (int k = 0; k < n; k += 16) {
    if (kIsAsync) __pipeline_wait_prior(0);
    __syncthreads();
    if (k + 16 < n) fetch(k + 16);
    for (int step = 0; step < 16; ++step) sum += left[k / 16 % 2][y][step] * right[k / 16 % 2][step][x];
  }
  c[row * n + column] = sum;
}

/// Each warp makes kTiles by kTiles fragments, straight from global memory.
template <int kTiles>
__global__ void productOfFragments(const __half* a, const __half* b, float* c, int n) {
  const int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16 * kTiles, column = blockIdx.x * 16 * kTiles;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[kTiles][kTiles];
  for (auto& line : sums) {
    for (auto& sum : line) wmma::fill_fragment(sum, 0);
  }
  for (int k = 0; k < n; k += 16) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> left[kTiles];
    wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major> right[kTiles];
    for (int i = 0; i < kTiles; ++i) {
      wmma::load_matrix_sync(left[i], a + (row + 16 * i) * n + k, n);
      wmma::load_matrix_sync(right[i], b + k * n + column + 16 * i, n);
    }
    for (int i = 0; i < kTiles; ++i) {
      for (int j = 0; j < kTiles; ++j) wmma::mma_sync(sums[i][j], left[i], right[j], sums[i][j]);
    }
  }
  for (int i = 0; i < kTiles; ++i) {
    for (int j = 0; j < kTiles; ++j)
      wmma::store_matrix_sync(c + (row + 16 * i) * n + column + 16 * j, sums[i][j], n, wmma::mem_row_major);
  }
}

__device__ float sumOfWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

__global__ void normaliseRows(const __half2* in, __half2* out, int pairs) {
  const int row = threadIndex() / 32, lane = threadIdx.x % 32;
  float squares = 0;
  for (int at = lane; at < pairs; at += 32) {
    const float2 value = __half22float2(in[row * pairs + at]);
    squares += value.x * value.x + value.y * value.y;
  }
  const __half2 scale = __float2half2_rn(rsqrtf(sumOfWarp(squares) / (2 * pairs) + 1e-5f));
  for (int at = lane; at < pairs; at += 32) out[row * pairs + at] = __hmul2(in[row * pairs + at], scale);
}

__global__ void gate(const __half* a, const __half* b, __half* out) {
  const float x = a[threadIndex()];
  out[threadIndex()] = x / (1 + expf(-x)) * __half2float(b[threadIndex()]);
}

__global__ void nibbleRows(const int* weights, const int* x, float* y, int words) {
  const int row = threadIndex() / 32;
  int sum = 0;
  for (int at = threadIdx.x % 32; at < words; at += 32) {
    const int word = weights[row * words + at];
    sum = __dp4a(word >> 4 & 0x0f0f0f0f, x[2 * at + 1], __dp4a(word & 0x0f0f0f0f, x[2 * at], sum));
  }
  const float total = sumOfWarp(sum);
  if (threadIdx.x % 32 == 0) y[row] = total;
}

__global__ void sumColumns(const float* a, float* sums, int n, int alongRow, int alongColumn) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += a[threadIndex() * alongRow + i * alongColumn];
  sums[threadIndex()] = sum;
}

__global__ void attract(const float4* bodies, float* forces, int n) {
  const float4 own = bodies[threadIndex()];
  float force = 0;
  for (int other = 0; other < n; ++other) {
    const float x = bodies[other].x - own.x, y = bodies[other].y - own.y, z = bodies[other].z - own.z;
    const float inverse = rsqrtf(x * x + y * y + z * z + 0.01f);
    force += x * inverse * inverse * inverse;
  }
  forces[threadIndex()] = force;
}

void products() {
  constexpr int n = 512, kLarge = 1024;
  Array<float> a(n * n, noise), b(n * n, noise), c(kLarge * kLarge);
  Array<__half> left(kLarge * kLarge, noise), right(kLarge * kLarge, noise);
  const dim3 grid(n / 16, n / 16), block(16, 16), warps(32, 4);
  byEvents("naive", [&] { productNaive<<<grid, block>>>(a, b, c, n); });
  byEvents("staged", [&] { productStaged<false><<<grid, block>>>(a, b, c, n); });
  byEvents("asynchronous", [&] { productStaged<true><<<grid, block>>>(a, b, c, n); });
  byEvents("one fragment", [&] { productOfFragments<1><<<dim3(n / 16, n / 64), warps>>>(left, right, c, n); });
  byEvents("four fragments",
           [&] { productOfFragments<2><<<dim3(kLarge / 32, kLarge / 128), warps>>>(left, right, c, kLarge); });
}

void narrowTypes() {
  constexpr int kRows = 2048, kWidth = 2048;
  Array<__half> a(kRows * kWidth, noise), b(kRows * kWidth, noise), out(kRows * kWidth);
  Array<int> weights(kRows * kWidth, scramble), x(2 * kWidth, scramble);
  Array<float> y(kRows);
  const auto pairs = [](__half* halves) { return reinterpret_cast<__half2*>(halves); };
  byEvents("normalise", [&] { normaliseRows<<<kRows / 4, 128>>>(pairs(a), pairs(out), kWidth / 2); });
  byEvents("gate", [&] { gate<<<kRows * kWidth / 256, 256>>>(a, b, out); });
  byEvents("nibbles", [&] { nibbleRows<<<kRows / 4, 128>>>(weights, x, y, kWidth); });
}

void loops() {
  constexpr int n = 2048;
  Array<float> a(n * n, noise), sums(2 * n);
  byEvents("rows", [&] { sumColumns<<<n / 256, 256>>>(a, sums, n, n, 1); });
  byEvents("columns", [&] { sumColumns<<<n / 256, 256>>>(a, sums, n, 1, n); });
  byEvents("bodies", [&] { attract<<<2 * n / 128, 128>>>(reinterpret_cast<float4*>(a.get()), sums, 2 * n); });
}

void primitives() {
  for (const int n : {1 << 20, 1 << 24}) {
    Array<int> in(n, scramble), out(n);
    size_t bytes = 8 << 20;
    Array<char> room(bytes);
    byEvents("scan " + std::to_string(n), [&] { cub::DeviceScan::InclusiveSum(room, bytes, in.get(), out.get(), n); });
    byEvents("sum " + std::to_string(n), [&] { cub::DeviceReduce::Sum(room, bytes, in.get(), out.get(), n); });
  }
}

int main(int count, char** arguments) {
  return runLabs(count, arguments,
                 {{"products", products}, {"narrow", narrowTypes}, {"loops", loops}, {"cub", primitives}});
}
