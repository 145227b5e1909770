// Times one expression, for its throughput and its latency.
#pragma once

#include "common.h"

constexpr int kFullGrid = 132 * 8;

template <class T, int Chains, class Step>
__global__ void chains(T* data, int steps, Step step) {
  const T operand = data[threadIndex()] + T(3);
  T values[Chains];
  for (int c = 0; c < Chains; ++c) values[c] = operand + T(c + threadIdx.x);
#pragma unroll 8
  for (int k = 0; k < steps; ++k) {
    for (int c = 0; c < Chains; ++c) values[c] = step(values[c], operand);
  }
  for (int c = 1; c < Chains; ++c) values[0] += values[c];
  data[threadIndex() + kFullGrid * 256] = values[0];
}

/// Throughput with every warp slot taken, then latency with one warp.
template <class T, class Step>
void arithmetic(const char* name, void* memory, int steps, Step step) {
  require(cudaMemset(memory, 0, kFullGrid * 256 * sizeof(T)));
  chains<T, 4><<<kFullGrid, 256>>>(static_cast<T*>(memory), steps, step);
  label("rate %s x%d", name, 4 * steps);
  chains<T, 1><<<1, 32>>>(static_cast<T*>(memory), 16 * steps, step);
  label("latency %s x%d", name, 16 * steps);
}

#define ARITHMETIC(T, steps, expression) \
  arithmetic<T>(#T " " #expression, memory, steps, [] __device__(T x, T y) -> T { return expression; })
