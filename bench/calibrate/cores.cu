// Times what happens inside a multiprocessor: starting blocks, arithmetic, barriers, shared, local and constant memory.
#include <cuda_fp16.h>
#include <mma.h>

#include "arithmetic.h"

__global__ void empty() {}

__global__ void barriers(int steps) {
#pragma unroll 8
  for (int k = 0; k < steps; ++k) __syncthreads();
}

__global__ void shortLoop(float* data, int steps) {
  float x = data[threadIndex()];
#pragma unroll 1
  for (int k = 0; k < steps; ++k) x = x * x + 0.25f;
  data[threadIndex()] = x;
}

__global__ void sharedChase(unsigned* out, int stride, int steps) {
  __shared__ unsigned next[1024];
  for (unsigned k = threadIdx.x; k < 1024; k += blockDim.x) next[k] = (k + 32) % 1024;
  __syncthreads();
  unsigned at = threadIdx.x * stride % 1024;
#pragma unroll 8
  for (int k = 0; k < steps; ++k) at = next[at];
  out[threadIndex()] = at;
}

/// Neighbours exchange values through shared memory, between barriers.
__global__ void sharedRounds(float* out, int steps) {
  __shared__ float cells[1024];
  float x = threadIdx.x;
  for (int k = 0; k < steps; ++k) {
    cells[threadIdx.x] = x;
    __syncthreads();
    x += cells[threadIdx.x ^ 33];
    __syncthreads();
  }
  out[threadIndex()] = x;
}

template <bool AddsOne, class T>
__global__ void sharedAtomics(T* out, unsigned mask, int steps, T amount) {
  __shared__ T cells[1024];
  for (unsigned k = threadIdx.x; k < 1024; k += blockDim.x) cells[k] = 0;
  __syncthreads();
  unsigned state = scramble(threadIndex());
  for (int k = 0; k < steps; ++k) {
    state = state * 1664525u + 1013904223u;
    T* cell = &cells[mask == ~0u ? threadIdx.x : state >> 16 & mask];
    atomicAdd(cell, AddsOne ? T(1) : amount);
  }
  __syncthreads();
  out[threadIndex()] = cells[threadIdx.x];
}

__constant__ float table[256];

__global__ void constants(float* out, unsigned mask, int steps) {
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k < steps; ++k) sum += table[((threadIdx.x & mask) + k) % 256];
  out[threadIndex()] = sum;
}

__global__ void locals(float* out, unsigned mask, int steps) {
  float own[16];
  for (int k = 0; k < 16; ++k) own[k] = k;
  for (int k = 0; k < steps; ++k) own[((threadIdx.x & mask) + k) % 16] += 1;
  out[threadIndex()] = own[steps % 16];
}

__global__ void tensor(float* out, const half* in, int steps) {
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
  wmma::load_matrix_sync(a, in, 16);
  wmma::load_matrix_sync(b, in, 16);
  wmma::fill_fragment(c, 0);
  for (int k = 0; k < steps; ++k) wmma::mma_sync(c, a, b, c);
  wmma::store_matrix_sync(out + threadIndex() / 32 * 256, c, 16, wmma::mem_row_major);
}

void timeArithmetic(void* memory) {
  using u64 = unsigned long long;
  ARITHMETIC(float, 256, x* y + y);
  ARITHMETIC(float, 128, fmaxf(x + 1, y));
  ARITHMETIC(float, 32, y / x + y);
  ARITHMETIC(float, 32, sqrtf(x) + y);
  ARITHMETIC(float, 64, rsqrtf(x) + y);
  ARITHMETIC(float, 64, __sinf(x));
  ARITHMETIC(float, 32, expf(-x));
  ARITHMETIC(float, 16, logf(x) + y);
  ARITHMETIC(float, 16, sinf(x));
  ARITHMETIC(float, 16, tanhf(x) + y);
  ARITHMETIC(float, 8, powf(y, 1 / x));
  ARITHMETIC(float, 64, float(int(x) ^ 1));
  ARITHMETIC(float, 64, __shfl_xor_sync(~0u, x, 1) + y);
  ARITHMETIC(double, 128, x * 0.5 + y);
  ARITHMETIC(double, 16, y / x + y);
  ARITHMETIC(double, 16, sqrt(x) + y);
  ARITHMETIC(double, 8, exp(-x));
  ARITHMETIC(unsigned, 128, x* x + y);
  ARITHMETIC(unsigned, 128, (x ^ y) + (x >> 3));
  ARITHMETIC(unsigned, 64, __popc(x) + y);
  ARITHMETIC(unsigned, 16, ~y / (x | 1));
  ARITHMETIC(unsigned, 32, ~x % y);
  ARITHMETIC(u64, 64, x * x + y);
  ARITHMETIC(u64, 8, ~y / (x | 1));
}

int main() {
  float* floats = zeroes<float>(1 << 22);
  auto* words = zeroes<unsigned>(1 << 22);
  for (int threads : {32, 256, 1024}) {
    for (int blocks : {1, 1056, 8192, 32768}) {
      empty<<<blocks, threads>>>();
      label("empty %dx%d", blocks, threads);
    }
  }
  timeArithmetic(words);
  for (int blocks : {1, kFullGrid}) {
    shortLoop<<<blocks, 256>>>(floats, 512);
    label("loop %dx256 x512", blocks);
    for (int threads : {64, 256, 1024}) {
      barriers<<<blocks, threads>>>(256);
      label("barriers %dx%d x256", blocks, threads);
      sharedRounds<<<blocks, threads>>>(floats, 64);
      label("shared rounds %dx%d x64", blocks, threads);
    }
    for (int stride : {1, 8}) {
      sharedChase<<<blocks, blocks == 1 ? 32 : 256>>>(words, stride, 256);
      label("shared chase %d blocks stride %d x256", blocks, stride);
    }
    tensor<<<blocks, blocks == 1 ? 32 : 128>>>(floats, reinterpret_cast<half*>(words), 128);
    label("tensor %d blocks x128", blocks);
  }
  for (unsigned mask : {~0u, 0u, 7u, 63u, 1023u}) {
    sharedAtomics<true><<<kFullGrid, 256>>>(words, mask, 64, 2u);
    label("shared increment mask %d x64", mask);
    sharedAtomics<false><<<kFullGrid, 256>>>(words, mask, 64, 2u);
    label("shared atomic int mask %d x64", mask);
    sharedAtomics<false><<<kFullGrid, 256>>>(floats, mask, 16, 2.0f);
    label("shared atomic float mask %d x16", mask);
  }
  for (unsigned mask : {0u, 3u, 31u}) {
    constants<<<kFullGrid, 256>>>(floats, mask, 64);
    label("constant mask %u x64", mask);
    locals<<<kFullGrid, 256>>>(floats, mask, 64);
    label("local mask %u x64", mask);
  }
}
