// The RMS norm of rows of bf16, by accesses of 16 bytes.
#include <cuda_bf16.h>

#include "suite.h"

constexpr int kWidth = 4096;
constexpr float kEpsilon = 1e-5F;

struct alignas(16) Eight {
  nv_bfloat16 values[8];
};

__device__ float warpSum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

__device__ float blockSum(float value) {
  __shared__ float parts[32];
  value = warpSum(value);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
  __syncthreads();
  return warpSum(threadIdx.x % 32 < blockDim.x / 32 ? parts[threadIdx.x % 32] : 0);
}

__device__ float squares(const Eight eight) {
  float sum = 0;
  for (const nv_bfloat16 value : eight.values) sum += __bfloat162float(value) * __bfloat162float(value);
  return sum;
}

__device__ Eight scaled(Eight eight, const Eight weights, float scale) {
  for (int i = 0; i < 8; ++i)
    eight.values[i] = __float2bfloat16(__bfloat162float(eight.values[i]) * scale * __bfloat162float(weights.values[i]));
  return eight;
}

__global__ void blockForRow(const Eight* in, const Eight* weights, Eight* out, int packs) {
  in += static_cast<size_t>(blockIdx.x) * packs, out += static_cast<size_t>(blockIdx.x) * packs;
  float sum = 0;
  for (int i = threadIdx.x; i < packs; i += blockDim.x) sum += squares(in[i]);
  const float scale = rsqrtf(blockSum(sum) / (8 * packs) + kEpsilon);
  for (int i = threadIdx.x; i < packs; i += blockDim.x) out[i] = scaled(in[i], weights[i], scale);
}

__global__ void warpForRow(const Eight* in, const Eight* weights, Eight* out, int packs) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int i = lane; i < packs; i += 32) sum += squares(in[row * packs + i]);
  const float scale = rsqrtf(warpSum(sum) / (8 * packs) + kEpsilon);
  for (int i = lane; i < packs; i += 32) out[row * packs + i] = scaled(in[row * packs + i], weights[i], scale);
}

/// The row stays in registers, as pairs.
__global__ void inRegisters(const Eight* in, const Eight* weights, Eight* out, int packs) {
  float2 pairs[4][4];
  float sum = 0;
  for (int i = 0; i < 4; ++i) {
    const uint4 raw = reinterpret_cast<const uint4*>(in)[blockIdx.x * packs + i * 128 + threadIdx.x];
    for (int j = 0; j < 4; ++j) {
      pairs[i][j] = __bfloat1622float2(reinterpret_cast<const nv_bfloat162*>(&raw)[j]);
      sum += pairs[i][j].x * pairs[i][j].x + pairs[i][j].y * pairs[i][j].y;
    }
  }
  const float scale = rsqrtf(blockSum(sum) / kWidth + kEpsilon);
  for (int i = 0; i < 4; ++i) {
    uint4 raw = reinterpret_cast<const uint4*>(weights)[i * 128 + threadIdx.x];
    for (int j = 0; j < 4; ++j) {
      nv_bfloat162& pair = reinterpret_cast<nv_bfloat162*>(&raw)[j];
      pair = __hmul2(pair, __floats2bfloat162_rn(pairs[i][j].x * scale, pairs[i][j].y * scale));
    }
    reinterpret_cast<uint4*>(out)[blockIdx.x * packs + i * 128 + threadIdx.x] = raw;
  }
}

int main(int count, char** arguments) {
  Suite suite(count, arguments);
  const size_t rows = suite.size(8192, 4);
  Array<nv_bfloat16> in(rows * kWidth, nearZero<nv_bfloat16>), weights(kWidth, nearZero<nv_bfloat16>),
      out(rows * kWidth);
  suite.compareWithCopy(in.bytes() + out.bytes());
  const auto holds = [&](size_t at) {
    double sum = 0;
    for (size_t i = at - at % kWidth; i < at - at % kWidth + kWidth; ++i)
      sum += std::pow(__bfloat162float(in.host[i]), 2);
    const double expected = __bfloat162float(in.host[at]) * __bfloat162float(weights.host[at % kWidth]) /
                            std::sqrt(sum / kWidth + kEpsilon);
    return isClose(__bfloat162float(out.host[at]), expected, 1e-2);
  };
  const auto run = [&](const char* name, auto kernel, size_t blocks, int threads) {
    const auto packs = [](const Array<nv_bfloat16>& array) { return reinterpret_cast<Eight*>(array.device); };
    const auto launch = [&] { kernel<<<blocks, threads>>>(packs(in), packs(weights), packs(out), kWidth / 8); };
    suite.run(name, launch, [&] { return samplesHold(out.take().size(), holds); });
  };
  run("block_for_row", blockForRow, rows, 256);
  run("warp_for_row", warpForRow, rows / 4, 128);
  run("in_registers*", inRegisters, rows, 128);
}
