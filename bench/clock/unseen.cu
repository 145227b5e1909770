// Thirty launches of today's kinds, to which the model is not fitted.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cub/device/device_scan.cuh>

#include "lab.h"

using namespace nvcuda;
using Bfloat = __nv_bfloat16;

__device__ float overWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

template <class T>
__global__ void addElements(const T* a, const T* b, T* c) {
  c[threadIndex()] = a[threadIndex()] + b[threadIndex()];
}

__global__ void gelu(const Bfloat* in, Bfloat* out) {
  const float x = in[threadIndex()];
  out[threadIndex()] = 0.5f * x * (1 + tanhf(0.79788f * (x + 0.044715f * x * x * x)));
}

__global__ void rotatePairs(float2* x, int pairs) {
  float sine, cosine;
  __sincosf(threadIndex() / pairs * exp2f(-13.0f * (threadIndex() % pairs) / pairs), &sine, &cosine);
  const float2 value = x[threadIndex()];
  x[threadIndex()] = {value.x * cosine - value.y * sine, value.x * sine + value.y * cosine};
}

__global__ void normaliseLayer(const float* in, const float* gains, float* out, int width) {
  __shared__ float sums[2][8];
  in += blockIdx.x * width;
  float sum = 0, squares = 0;
  for (int at = threadIdx.x; at < width; at += 256) sum += in[at], squares += in[at] * in[at];
  sum = overWarp(sum), squares = overWarp(squares);
  if (threadIdx.x % 32 == 0) sums[0][threadIdx.x / 32] = sum, sums[1][threadIdx.x / 32] = squares;
  __syncthreads();
  const float mean = overWarp(sums[0][threadIdx.x % 8]) / 4 / width;
  const float scale = rsqrtf(overWarp(sums[1][threadIdx.x % 8]) / 4 / width - mean * mean + 1e-5f);
  for (int at = threadIdx.x; at < width; at += 256) out[blockIdx.x * width + at] = (in[at] - mean) * scale * gains[at];
}

__global__ void attend(const float* queries, const float* keys, const float* values, float* out, int length) {
  const int lane = threadIdx.x % 32;
  const float query = queries[threadIndex()];
  float most = -1e30f, total = 0, sum = 0;
  for (int key = 0; key < length; ++key) {
    const float score = overWarp(query * keys[key * 32 + lane]), next = fmaxf(most, score);
    const float kept = __expf(most - next), weight = __expf(score - next);
    total = total * kept + weight, sum = sum * kept + weight * values[key * 32 + lane], most = next;
  }
  out[threadIndex()] = sum / total;
}

__global__ void byteRows(const int4* weights, const int4* x, float* y, int packs) {
  int sum = 0;
  for (int at = threadIdx.x % 32; at < packs; at += 32) {
    const int4 w = weights[threadIndex() / 32 * packs + at], v = x[at];
    sum = __dp4a(w.x, v.x, __dp4a(w.y, v.y, __dp4a(w.z, v.z, __dp4a(w.w, v.w, sum))));
  }
  const float total = overWarp(sum);
  if (threadIdx.x % 32 == 0) y[threadIndex() / 32] = total;
}

__global__ void unpackNibbles(const unsigned char* packed, const float* scales, __half2* out) {
  const int byte = packed[threadIndex()];
  const float scale = scales[threadIndex() / 16];
  out[threadIndex()] = __floats2half2_rn(scale * (byte % 16 - 8), scale * (byte / 16 - 8));
}

__global__ void embed(const float4* table, float4* out, int rows) {
  out[threadIndex()] = table[scramble(threadIndex() / 64) % rows * 64 + threadIndex() % 64];
}

__global__ void sparseRows(const int* columns, const float* x, float* y, int each) {
  float sum = 0;
  for (int at = 0; at < each; ++at) sum += x[columns[at * gridDim.x * blockDim.x + threadIndex()]];
  y[threadIndex()] = sum;
}

/// A block of 256 threads makes 64 x 64 results.
__global__ void registerProduct(const float* a, const float* b, float* c, int n) {
  __shared__ float left[16][64], right[16][64];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  float sums[4][4] = {};
  for (int k = 0; k < n; k += 16) {
    for (int i = 0; i < 4; ++i) {
      left[y][x + 16 * i] = a[(k + y) * n + blockIdx.y * 64 + x + 16 * i];
      right[y][x + 16 * i] = b[(k + y) * n + blockIdx.x * 64 + x + 16 * i];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < 16; ++step) {
#pragma unroll
      for (int i = 0; i < 16; ++i) sums[i / 4][i % 4] += left[step][4 * y + i / 4] * right[step][4 * x + i % 4];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 16; ++i)
    c[(blockIdx.y * 64 + 4 * y + i / 4) * n + blockIdx.x * 64 + 4 * x + i % 4] = sums[i / 4][i % 4];
}

/// Four warps make 64 x 64 results, from tiles that arrive while the last are multiplied.
__global__ void pipelinedProduct(const __half* a, const __half* b, float* c, int n) {
  __shared__ alignas(32) __half tiles[2][2][64][40];
  const int warp = threadIdx.x / 32;
  const auto fetch = [&](int k) {
    for (int at = threadIdx.x; at < 256; at += 128) {
      const int row = at / 4, column = at % 4 * 8;
      __pipeline_memcpy_async(&tiles[k / 32 % 2][0][row][column], a + (blockIdx.y * 64 + row) * n + k + column, 16);
      __pipeline_memcpy_async(&tiles[k / 32 % 2][1][row][column], b + (blockIdx.x * 64 + row) * n + k + column, 16);
    }
    __pipeline_commit();
  };
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);
  fetch(0);
  for (int k = 0; k < n; k += 32) {
    __pipeline_wait_prior(0);
    __syncthreads();
    if (k + 32 < n) fetch(k + 32);
    for (int half = 0; half < 32; half += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> left;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> right;
      wmma::load_matrix_sync(left, &tiles[k / 32 % 2][0][16 * warp][half], 40);
      for (int i = 0; i < 4; ++i) {
        wmma::load_matrix_sync(right, &tiles[k / 32 % 2][1][16 * i][half], 40);
        wmma::mma_sync(sums[i], left, right, sums[i]);
      }
    }
  }
  for (int i = 0; i < 4; ++i)
    wmma::store_matrix_sync(c + (blockIdx.y * 64 + 16 * warp) * n + blockIdx.x * 64 + 16 * i, sums[i], n,
                            wmma::mem_row_major);
}

__global__ void sortBlocks(unsigned* keys) {
  __shared__ unsigned own[512];
  own[threadIdx.x] = scramble(keys[threadIndex()] + threadIndex());
  for (int size = 2; size <= 512; size *= 2) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      __syncthreads();
      const unsigned mine = own[threadIdx.x], other = own[threadIdx.x ^ distance];
      __syncthreads();
      own[threadIdx.x] =
          ((threadIdx.x & size) == 0) == ((threadIdx.x & distance) == 0) ? min(mine, other) : max(mine, other);
    }
  }
  keys[threadIndex()] = own[threadIdx.x];
}

/// Each kernel runs at two sizes.
void kernels() {
  constexpr int kMost = 6 << 20;
  Array<float> a(kMost, noise), b(kMost, noise), c(kMost);
  Array<__half> halves(kMost, noise), moreHalves(kMost, noise);
  Array<Bfloat> bfloats(kMost, noise), moreBfloats(kMost);
  Array<int> words(kMost, [](size_t index) { return scramble(index) % kMost; });
  for (const int scale : {1, 3}) {
    const int n = scale << 21, side = 256 + 256 * scale;
    const auto time = [&](const char* name, const Work& work) {
      byEvents(name + (" x" + std::to_string(scale)), work);
    };
    time("add floats", [&] { addElements<float><<<n / 128, 128>>>(a, b, c); });
    time("add bfloats", [&] { addElements<Bfloat><<<n / 512, 512>>>(bfloats, bfloats, moreBfloats); });
    time("gelu", [&] { gelu<<<n / 256, 256>>>(bfloats, moreBfloats); });
    time("rotate", [&] { rotatePairs<<<n / 512, 256>>>(reinterpret_cast<float2*>(c.get()), 64); });
    time("layer norm", [&] { normaliseLayer<<<2048, 256>>>(a, b, c, 1024 * scale); });
    time("attention", [&] { attend<<<512 * scale, 128>>>(a, b, a, c, 128); });
    time("byte rows", [&] {
      byteRows<<<512 * scale, 128>>>(reinterpret_cast<int4*>(words.get()), reinterpret_cast<int4*>(b.get()), c, 256);
    });
    time("unpack", [&] {
      unpackNibbles<<<n / 256, 256>>>(reinterpret_cast<unsigned char*>(words.get()), a,
                                      reinterpret_cast<__half2*>(c.get()));
    });
    time("embed", [&] {
      embed<<<n / 1024, 256>>>(reinterpret_cast<float4*>(a.get()), reinterpret_cast<float4*>(c.get()), kMost / 256);
    });
    time("sparse rows", [&] { sparseRows<<<512, 256>>>(words, a, c, 8 * scale); });
    time("register product", [&] { registerProduct<<<dim3(side / 64, side / 64), 256>>>(a, b, c, side); });
    time("pipelined product",
         [&] { pipelinedProduct<<<dim3(side / 64, side / 64), 128>>>(halves, moreHalves, c, side); });
    time("sort", [&] { sortBlocks<<<256 * scale, 512>>>(reinterpret_cast<unsigned*>(c.get())); });
    time("add halves",
         [&] { addElements<__half><<<n / 256, 256>>>(halves, moreHalves, reinterpret_cast<__half*>(c.get())); });
    size_t bytes = 1 << 20;
    time("scan of floats", [&] { cub::DeviceScan::ExclusiveSum(moreBfloats.get(), bytes, a.get(), c.get(), n); });
  }
}

int main(int count, char** arguments) { return runLabs(count, arguments, {{"kernels", kernels}}); }
