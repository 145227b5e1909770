// What the microbenchmarks share. Each prints one label for each launch, in order, for record.py to pair with its
// figures.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

__device__ inline unsigned threadIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

__host__ __device__ inline unsigned scramble(unsigned x) {
  x *= 0x9e3779b1u;
  x ^= x >> 15;
  x *= 0x85ebca6bu;
  return x ^ x >> 13;
}

inline void require(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

template <class T>
T* zeroes(size_t count) {
  T* memory = nullptr;
  require(cudaMalloc(&memory, count * sizeof(T)));
  require(cudaMemset(memory, 0, count * sizeof(T)));
  return memory;
}

/// Names the launch that was just made.
inline void label(const char* format, ...) {
  require(cudaGetLastError());
  require(cudaDeviceSynchronize());
  va_list values;
  va_start(values, format);
  std::vprintf(format, values);
  va_end(values);
  std::putchar('\n');
}
