// link: -lcublas
// Products of 16-bit matrices on the tensor cores of sm_80. B lies by columns.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "product.h"

namespace wmma = nvcuda::wmma;

/// Each of 8 warps has 64 by 32 of the block's 128 by 128.
__global__ void wmmaShared(const half* a, const half* b, float* c, int n) {
  constexpr int kDepth = 32, kPitch = kDepth + 8;
  __shared__ __align__(32) half left[128][kPitch], right[128][kPitch];
  const int row = threadIdx.x / 128 * 64, column = threadIdx.x / 32 % 4 * 32;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4][2];
  for (int i = 0; i < 8; ++i) wmma::fill_fragment(sums[i / 2][i % 2], 0.0F);
  for (int first = 0; first < n; first += kDepth) {
    for (int i = threadIdx.x; i < 128 * 4; i += 256) {
      const int from = i / 4 * n + first + i % 4 * 8;
      *reinterpret_cast<uint4*>(&left[i / 4][i % 4 * 8]) =
          *reinterpret_cast<const uint4*>(a + blockIdx.y * 128 * n + from);
      *reinterpret_cast<uint4*>(&right[i / 4][i % 4 * 8]) =
          *reinterpret_cast<const uint4*>(b + blockIdx.x * 128 * n + from);
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kDepth; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> x[4];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> y[2];
#pragma unroll
      for (int i = 0; i < 4; ++i) wmma::load_matrix_sync(x[i], &left[row + 16 * i][k], kPitch);
#pragma unroll
      for (int j = 0; j < 2; ++j) wmma::load_matrix_sync(y[j], &right[column + 16 * j][k], kPitch);
#pragma unroll
      for (int i = 0; i < 8; ++i) wmma::mma_sync(sums[i / 2][i % 2], x[i / 2], y[i % 2], sums[i / 2][i % 2]);
    }
    __syncthreads();
  }
  c += (blockIdx.y * 128 + row) * n + blockIdx.x * 128 + column;
#pragma unroll
  for (int i = 0; i < 8; ++i)
    wmma::store_matrix_sync(c + i / 2 * 16 * n + i % 2 * 16, sums[i / 2][i % 2], n, wmma::mem_row_major);
}

/// Each of 4 warps has 32 by 32, straight from global memory.
__global__ void wmmaGlobal(const nv_bfloat16* a, const nv_bfloat16* b, float* c, int n) {
  const int row = (blockIdx.y * 2 + threadIdx.y / 2) * 32, column = (blockIdx.x * 2 + threadIdx.y % 2) * 32;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0.0F);
  for (int k = 0; k < n; k += 16) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, nv_bfloat16, wmma::row_major> x[2];
    wmma::fragment<wmma::matrix_b, 16, 16, 16, nv_bfloat16, wmma::col_major> y[2];
    for (int i = 0; i < 2; ++i) {
      wmma::load_matrix_sync(x[i], a + (row + 16 * i) * n + k, n);
      wmma::load_matrix_sync(y[i], b + (column + 16 * i) * n + k, n);
    }
    for (int i = 0; i < 4; ++i) wmma::mma_sync(sums[i], x[i / 2], y[i % 2], sums[i]);
  }
  for (int i = 0; i < 4; ++i)
    wmma::store_matrix_sync(c + (row + i / 2 * 16) * n + column + i % 2 * 16, sums[i], n, wmma::mem_row_major);
}

__device__ unsigned sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void loadMatrices(unsigned (&to)[4], unsigned from) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(from));
}

#define MMA(TYPE, sum, x, y0, y1)                                               \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." TYPE "." TYPE           \
               ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"     \
               : "+f"((sum)[0]), "+f"((sum)[1]), "+f"((sum)[2]), "+f"((sum)[3]) \
               : "r"((x)[0]), "r"((x)[1]), "r"((x)[2]), "r"((x)[3]), "r"(y0), "r"(y1))

/// A pipeline of asynchronous copies into swizzled tiles. Each warp has 16 * kRows by 64.
template <class T, int kStages, int kRows>
__global__ void pipelined(const T* a, const T* b, float* c, int n) {
  constexpr int kDepth = 32, kThreads = 128 / (16 * kRows) * 2 * 32;
  __shared__ __align__(128) T tiles[kStages][2][128 * kDepth];
  const int lane = threadIdx.x % 32, row = threadIdx.x / 64 * 16 * kRows, column = threadIdx.x / 32 % 2 * 64;
  const auto place = [&](int stage, int side, int line, int chunk) {
    return sharedAddress(&tiles[stage][side][line * kDepth + (chunk ^ (line / 2 % 4)) * 8]);
  };
  const auto fetch = [&](int step) {
    for (int i = threadIdx.x; step * kDepth < n && i < 128 * 4; i += kThreads) {
      const int from = i / 4 * n + step * kDepth + i % 4 * 8;
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place(step % kStages, 0, i / 4, i % 4)),
                   "l"(a + blockIdx.y * 128 * n + from));
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place(step % kStages, 1, i / 4, i % 4)),
                   "l"(b + blockIdx.x * 128 * n + from));
    }
    asm volatile("cp.async.commit_group;");
  };
  for (int step = 0; step < kStages - 1; ++step) fetch(step);
  float sums[kRows][8][4] = {};
  for (int step = 0; step * kDepth < n; ++step) {
    asm volatile("cp.async.wait_group %0;" ::"n"(kStages - 2) : "memory");
    __syncthreads();
    fetch(step + kStages - 1);
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      unsigned x[kRows][4], y[4][4];
#pragma unroll
      for (int i = 0; i < kRows; ++i)
        loadMatrices(x[i], place(step % kStages, 0, row + 16 * i + lane % 16, 2 * k + lane / 16));
#pragma unroll
      for (int j = 0; j < 4; ++j)
        loadMatrices(y[j], place(step % kStages, 1, column + 16 * j + lane % 8 + lane / 16 * 8, 2 * k + lane / 8 % 2));
#pragma unroll
      for (int at = 0; at < kRows * 8; ++at) {
        const int i = at / 8, j = at % 8;
        if constexpr (std::is_same_v<T, half>) {
          MMA("f16", sums[i][j], x[i], y[j / 2][j % 2 * 2], y[j / 2][j % 2 * 2 + 1]);
        } else {
          MMA("bf16", sums[i][j], x[i], y[j / 2][j % 2 * 2], y[j / 2][j % 2 * 2 + 1]);
        }
      }
    }
  }
  c += (blockIdx.y * 128 + row + lane / 4) * n + blockIdx.x * 128 + column + lane % 4 * 2;
#pragma unroll
  for (int at = 0; at < kRows * 16; ++at) {
    const float* from = &sums[at / 16][at / 2 % 8][at % 2 * 2];
    *reinterpret_cast<float2*>(c + (at / 16 * 16 + at % 2 * 8) * n + at / 2 % 8 * 8) = {from[0], from[1]};
  }
}

template <class T>
void run(Suite& suite, const char* name, void (*kernel)(const T*, const T*, float*, int), int tile, dim3 block) {
  Product<T> p(suite, /*hasColumnsOfB=*/true);
  const auto launch = [&] { kernel<<<dim3(p.n / tile, p.n / tile), block>>>(p.a.device, p.b.device, p.c.device, p.n); };
  suite.run(name, launch, [&] { return p.isRight(); });
}

int main(int count, char** arguments) {
  Suite suite(count, arguments);
  run(suite, "wmma_shared", wmmaShared, 128, 256);
  run(suite, "mma_bf16", pipelined<nv_bfloat16, 3, 4>, 128, 128);
  run(suite, "wmma_global*", wmmaGlobal, 64, dim3(32, 4));
  run(suite, "mma_half*", pipelined<half, 2, 2>, 128, 256);
}
