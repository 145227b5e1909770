// The products and the attention of held_out.cu. Matrices are square, and B lies by columns unless it is of floats.
#pragma once

#include <cuda_fp16.h>
#include <mma.h>

#include "../../examples/tuned/hopper.h"
#include "common.h"

namespace wmma = nvcuda::wmma;

/// A block of 16 by 16 threads, each with kSide by kSide results.
template <int kSide, int kDepth>
__global__ void floatTiles(const float* a, const float* b, float* c, int n) {
  constexpr int kTile = 16 * kSide;
  __shared__ __align__(16) float left[kDepth][kTile + 4], right[kDepth][kTile];
  const int x = threadIdx.x % 16 * 4, y = threadIdx.x / 16 * 4;
  float sums[kSide][kSide] = {};
  for (int first = 0; first < n; first += kDepth) {
    for (int at = threadIdx.x; at < kTile * kDepth; at += 256) {
      left[at % kDepth][at / kDepth] = a[(blockIdx.y * kTile + at / kDepth) * n + first + at % kDepth];
      right[at / kTile][at % kTile] = b[(first + at / kTile) * n + blockIdx.x * kTile + at % kTile];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
#pragma unroll
      for (int at = 0; at < kSide * kSide; ++at) {
        const int i = at / kSide, j = at % kSide;
        sums[i][j] += left[k][i / 4 * 64 + y + i % 4] * right[k][j / 4 * 64 + x + j % 4];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int at = 0; at < kSide * kSide; at += 4) {
    const int i = at / kSide, j = at % kSide;
    float* to = c + (blockIdx.y * kTile + i / 4 * 64 + y + i % 4) * n + blockIdx.x * kTile + j / 4 * 64 + x;
    *reinterpret_cast<float4*>(to) = {sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]};
  }
}

/// Each of 4 warps has 16 by 64.
template <class Input, class Sum>
__global__ void fragments(const Input* a, const Input* b, Sum* c, int n) {
  constexpr int kPack = 16 / sizeof(Input), kDepth = 8 * kPack, kPitch = kDepth + 16;
  __shared__ __align__(32) Input left[64][kPitch], right[64][kPitch];
  wmma::fragment<wmma::accumulator, 16, 16, 16, Sum> sums[4];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);
  for (int first = 0; first < n; first += kDepth) {
    for (int at = threadIdx.x; at < 64 * 8; at += 128) {
      const int from = at / 8 * n + first + at % 8 * kPack;
      *reinterpret_cast<int4*>(&left[at / 8][at % 8 * kPack]) =
          *reinterpret_cast<const int4*>(a + blockIdx.y * 64 * n + from);
      *reinterpret_cast<int4*>(&right[at / 8][at % 8 * kPack]) =
          *reinterpret_cast<const int4*>(b + blockIdx.x * 64 * n + from);
    }
    __syncthreads();
    for (int k = 0; k < kDepth; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, Input, wmma::row_major> x;
      wmma::load_matrix_sync(x, &left[threadIdx.x / 32 * 16][k], kPitch);
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        wmma::fragment<wmma::matrix_b, 16, 16, 16, Input, wmma::col_major> y;
        wmma::load_matrix_sync(y, &right[16 * j][k], kPitch);
        wmma::mma_sync(sums[j], x, y, sums[j]);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int j = 0; j < 4; ++j) {
    Sum* to = c + (blockIdx.y * 64 + threadIdx.x / 32 * 16) * n + blockIdx.x * 64 + 16 * j;
    wmma::store_matrix_sync(to, sums[j], n, wmma::mem_row_major);
  }
}

/// Each of 4 warps has 32 by 32, from two stages of padded tiles.
__global__ void twoStages(const Bfloat* a, const Bfloat* b, float* c, int n) {
  __shared__ __align__(16) Bfloat tiles[2][2][64][72];
  const int lane = threadIdx.x % 32, row = threadIdx.x / 64 * 32, column = threadIdx.x / 32 % 2 * 32;
  const auto fetch = [&](int step) {
    for (int at = threadIdx.x; step * 64 < n && at < 64 * 8; at += 128) {
      const int from = at / 8 * n + step * 64 + at % 8 * 8;
      copyChunk(&tiles[step % 2][0][at / 8][at % 8 * 8], a + blockIdx.y * 64 * n + from);
      copyChunk(&tiles[step % 2][1][at / 8][at % 8 * 8], b + blockIdx.x * 64 * n + from);
    }
    commitCopies();
  };
  fetch(0);
  float sums[8][4] = {};
  for (int step = 0; step * 64 < n; ++step) {
    fetch(step + 1);
    awaitCopiesButLast();
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 64; k += 16) {
      uint32_t x[2][4], y[2][4];
      for (int i = 0; i < 2; ++i) {
        loadMatrices(x[i], &tiles[step % 2][0][row + 16 * i + lane % 16][k + lane / 16 * 8]);
        loadMatrices(y[i], &tiles[step % 2][1][column + 16 * i + lane % 8 + lane / 16 * 8][k + lane / 8 % 2 * 8]);
      }
#pragma unroll
      for (int at = 0; at < 8; ++at) multiplyInWarp(sums[at], x[at / 4], &y[at / 2 % 2][at % 2 * 2]);
    }
    __syncthreads();
  }
  c += (blockIdx.y * 64 + row + lane / 4) * n + blockIdx.x * 64 + column + lane % 4 * 2;
#pragma unroll
  for (int at = 0; at < 16; ++at) {
    const float* from = &sums[at / 2][at % 2 * 2];
    *reinterpret_cast<float2*>(c + (at / 8 * 16 + at % 2 * 8) * n + at / 2 % 4 * 8) = {from[0], from[1]};
  }
}

constexpr int kRingStages = 4;

struct alignas(1024) RingStage {
  Bfloat a[128][64], b[256][64];
};

/// The third warpgroup's first thread fetches for the other two. The results are rounded to bf16.
__global__ void __launch_bounds__(384)
    ring(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, Bfloat* c, int n) {
  RingStage* stages = dynamicShared<RingStage>();
  __shared__ Mbarrier full[kRingStages], empty[kRingStages];
  for (int stage = 0; stage < kRingStages && threadIdx.x == 0; ++stage) full[stage].start(1), empty[stage].start(256);
  __syncthreads();
  if (threadIdx.x >= 256) {
    for (int step = 0; step * 64 < n && threadIdx.x == 256; ++step) {
      const int stage = step % kRingStages;
      if (step >= kRingStages) empty[stage].awaitPhase(step / kRingStages - 1);
      full[stage].arriveAndExpect(sizeof(RingStage));
      copyBox(stages[stage].a, a, step * 64, blockIdx.y * 128, full[stage]);
      copyBox(stages[stage].b, b, step * 64, blockIdx.x * 256, full[stage]);
    }
    return;
  }
  float sums[128] = {};
  for (int step = 0; step * 64 < n; ++step) {
    const RingStage& stage = stages[step % kRingStages];
    full[step % kRingStages].awaitPhase(step / kRingStages);
    fenceProducts();
#pragma unroll
    for (int k = 0; k < 64; k += 16) multiplyInWarpgroup(sums, &stage.a[threadIdx.x / 128 * 64][k], &stage.b[0][k]);
    commitProducts();
    awaitProducts<0>(sums);
    empty[step % kRingStages].arrive();
  }
  c += (blockIdx.y * 128 + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4) * n + blockIdx.x * 256 + threadIdx.x % 4 * 2;
#pragma unroll
  for (int i = 0; i < 64; ++i)
    *reinterpret_cast<nv_bfloat162*>(c + i % 2 * 8 * n + i / 2 * 8) =
        __floats2bfloat162_rn(sums[2 * i], sums[2 * i + 1]);
}

/// One query against a cache of keys and values of 128 halves each. A warp takes every eighth key.
__global__ void decodeStep(const half2* query, const half2* keys, const half2* values, float* out, int length) {
  const int lane = threadIdx.x % 32;
  const float2 q[2] = {__half22float2(query[blockIdx.x * 64 + lane]),
                       __half22float2(query[blockIdx.x * 64 + 32 + lane])};
  float most = -INFINITY, total = 0;
  float4 sum = {};
  for (int key = threadIdx.x / 32; key < length; key += 8) {
    const int at = (blockIdx.x * length + key) * 64 + lane;
    const float2 k0 = __half22float2(keys[at]), k1 = __half22float2(keys[at + 32]);
    const float2 v0 = __half22float2(values[at]), v1 = __half22float2(values[at + 32]);
    float score = q[0].x * k0.x + q[0].y * k0.y + q[1].x * k1.x + q[1].y * k1.y;
    for (int distance = 16; distance > 0; distance /= 2) score += __shfl_xor_sync(~0U, score, distance);
    const float now = fmaxf(most, score), fade = __expf(most - now), weight = __expf(score - now);
    most = now, total = total * fade + weight;
    sum = {sum.x * fade + weight * v0.x, sum.y * fade + weight * v0.y, sum.z * fade + weight * v1.x,
           sum.w * fade + weight * v1.y};
  }
  reinterpret_cast<float4*>(out)[threadIndex()] = {sum.x / total, sum.y / total, sum.z / total, sum.w / total};
}

/// A thread for each query, with heads of 32.
__global__ void queryInRegisters(const float* q, const float* k, const float* v, float* out, int length) {
  __shared__ __align__(16) float keys[64][32], values[64][32];
  float query[32], sums[32] = {}, most = -INFINITY, total = 0;
  const int head = blockIdx.y * length * 32;
  for (int d = 0; d < 32; ++d) query[d] = q[head + threadIndex() * 32 + d];
  for (int first = 0; first < length; first += 64) {
    __syncthreads();
    for (int at = threadIdx.x; at < 64 * 32; at += 128)
      keys[at / 32][at % 32] = k[head + first * 32 + at], values[at / 32][at % 32] = v[head + first * 32 + at];
    __syncthreads();
    for (int key = 0; key < 64; ++key) {
      float score = 0;
      for (int d = 0; d < 32; ++d) score += query[d] * keys[key][d];
      const float now = fmaxf(most, score), fade = __expf(most - now), weight = __expf(score - now);
      most = now, total = total * fade + weight;
      for (int d = 0; d < 32; ++d) sums[d] = sums[d] * fade + weight * values[key][d];
    }
  }
  for (int d = 0; d < 32; ++d) out[head + threadIndex() * 32 + d] = sums[d] / total;
}
