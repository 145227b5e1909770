// A sum reads each element once, so memory should be its only limit. The argument is the number of elements.
// Each kernel leaves one sum for each block, and is launched again on those until one is left.
#include <cmath>

#include "ladder.h"

constexpr int kThreads = 256;
constexpr int kLoads = 16;  // Of 16 bytes, by each thread of the last step.

// Step 1. A tree in shared memory. The threads that work lie ever further apart, so most warps run with few lanes.
__global__ void sumInterleaved(const float* in, float* sums, int n) {
  __shared__ float partial[kThreads];
  const int t = threadIdx.x, i = blockIdx.x * kThreads + t;
  partial[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int distance = 1; distance < blockDim.x; distance *= 2) {
    if (t % (2 * distance) == 0) partial[t] += partial[t + distance];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// Step 2. The upper half is folded onto the lower, so a warp either works whole or not at all.
__global__ void sumFolded(const float* in, float* sums, int n) {
  __shared__ float partial[kThreads];
  const int t = threadIdx.x, i = blockIdx.x * kThreads + t;
  partial[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int distance = blockDim.x / 2; distance > 0; distance /= 2) {
    if (t < distance) partial[t] += partial[t + distance];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

__device__ float sumOfWarp(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(0xffffffff, value, distance);
  return value;
}

__device__ void storeSumOfBlock(float value, float* sums) {
  __shared__ float warpSums[kThreads / 32];
  const int t = threadIdx.x;
  value = sumOfWarp(value);
  if (t % 32 == 0) warpSums[t / 32] = value;
  __syncthreads();
  if (t < 32) value = sumOfWarp(t < kThreads / 32 ? warpSums[t] : 0);
  if (t == 0) sums[blockIdx.x] = value;
}

// Step 3. Within a warp, shuffles need neither memory nor barriers. One barrier is left of nine.
__global__ void sumShuffled(const float* in, float* sums, int n) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  storeSumOfBlock(i < n ? in[i] : 0, sums);
}

// Step 4. Each thread first adds 64 elements by itself. Its loads overlap, and the tree becomes a small part.
__global__ void sumCoarse(const float* in, float* sums, int n) {
  constexpr int kPerBlock = kThreads * kLoads * 4;
  const int first = blockIdx.x * kPerBlock;
  float sum = 0;
  if (first + kPerBlock <= n) {
    const float4* mine = reinterpret_cast<const float4*>(in + first) + threadIdx.x;
#pragma unroll
    for (int load = 0; load < kLoads; ++load) {
      const float4 four = mine[load * kThreads];
      sum += (four.x + four.y) + (four.z + four.w);
    }
  } else {
    for (int i = first + threadIdx.x; i < n; i += kThreads) sum += in[i];
  }
  storeSumOfBlock(sum, sums);
}

int main(int count, char** arguments) {
  const int n = sizeFromArguments(count, arguments, 250'000, 1, 1 << 30);
  const std::vector<float> values = randomFloats(n);
  double expected = 0;
  for (const float value : values) expected += value;
  DeviceFloats in(values), even(n / kThreads + 1), odd(n / kThreads + 1), total(1);
  std::vector<float> result;

  const auto step = [&](const char* name, void (*kernel)(const float*, float*, int), int perBlock) {
    const double time = bestMicroseconds([&] {
      const float* from = in;
      for (int left = n; from != total;) {
        const int blocks = (left + perBlock - 1) / perBlock;
        float* to = blocks == 1 ? total : from == even ? odd : even;
        kernel<<<blocks, kThreads>>>(from, to, left);
        from = to;
        left = blocks;
      }
    });
    total.moveTo(result);
    report(name, time, in.bytes(), "GB/s", std::fabs(result[0] - expected) < 2e-6 * std::sqrt(n));
  };
  step("interleaved", sumInterleaved, kThreads);
  step("folded", sumFolded, kThreads);
  step("shuffled", sumShuffled, kThreads);
  step("coarse", sumCoarse, kThreads * kLoads * 4);
}
