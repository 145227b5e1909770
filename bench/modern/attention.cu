// link: -lcublas
// Attention with a running softmax. The reference does the same two products, and no softmax.
#include "product.h"

constexpr int kHead = 64;
constexpr float kScale = 0.125F;

__device__ float sumOver(float value, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

__device__ float mostOver(float value, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2)
    value = fmaxf(value, __shfl_xor_sync(~0U, value, distance));
  return value;
}

/// A warp has 4 queries. Its lanes take a key each for the scores, and then two columns each for the output.
__global__ void keysInLanes(const float* q, const float* k, const float* v, float* out, int length) {
  constexpr int kRows = 4;
  __shared__ float queries[8 * kRows][kHead], keys[32][kHead + 1], values[32][kHead];
  const int lane = threadIdx.x % 32, row = threadIdx.x / 32 * kRows;
  const int head = blockIdx.y * length * kHead, mine = head + blockIdx.x * 8 * kRows * kHead;
  for (int i = threadIdx.x; i < 8 * kRows * kHead; i += 256) queries[i / kHead][i % kHead] = q[mine + i] * kScale;
  float most[kRows], total[kRows] = {}, sums[kRows][2] = {};
  for (float& each : most) each = -INFINITY;
  for (int first = 0; first < length; first += 32) {
    __syncthreads();
    for (int i = threadIdx.x; i < 32 * kHead; i += 256) {
      keys[i / kHead][i % kHead] = k[head + first * kHead + i];
      values[i / kHead][i % kHead] = v[head + first * kHead + i];
    }
    __syncthreads();
    float weights[kRows] = {};
    for (int d = 0; d < kHead; ++d) {
      for (int r = 0; r < kRows; ++r) weights[r] += queries[row + r][d] * keys[lane][d];
    }
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const float now = fmaxf(most[r], mostOver(weights[r], 32)), fade = __expf(most[r] - now);
      weights[r] = __expf(weights[r] - now);
      total[r] = total[r] * fade + sumOver(weights[r], 32);
      most[r] = now, sums[r][0] *= fade, sums[r][1] *= fade;
    }
    for (int j = 0; j < 32; ++j) {
      for (int r = 0; r < kRows; ++r) {
        const float weight = __shfl_sync(~0U, weights[r], j);
        sums[r][0] += weight * values[j][lane], sums[r][1] += weight * values[j][lane + 32];
      }
    }
  }
  for (int i = 0; i < 2 * kRows; ++i)
    out[mine + (row + i / 2) * kHead + i % 2 * 32 + lane] = sums[i / 2][i % 2] / total[i / 2];
}

/// Each thread has 4 by 4 of the scores and of the output, and 16 lanes share a row.
__global__ void tiled(const float* q, const float* k, const float* v, float* out, int length) {
  __shared__ __align__(16) float queries[kHead][64], keys[kHead][64], values[64][kHead];
  float(&weights)[64][64] = keys;
  const int row = threadIdx.x / 16 * 4, column = threadIdx.x % 16 * 4;
  const int head = blockIdx.y * length * kHead, mine = head + blockIdx.x * 64 * kHead;
  for (int i = threadIdx.x; i < 64 * kHead; i += 256) queries[i % kHead][i / kHead] = q[mine + i] * kScale;
  float most[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY}, total[4] = {}, sums[4][4] = {};
  for (int first = 0; first < length; first += 64) {
    __syncthreads();
    for (int i = threadIdx.x; i < 64 * kHead; i += 256) {
      keys[i % kHead][i / kHead] = k[head + first * kHead + i];
      values[i / kHead][i % kHead] = v[head + first * kHead + i];
    }
    __syncthreads();
    float scores[4][4] = {};
    for (int d = 0; d < kHead; ++d) {
      for (int i = 0; i < 16; ++i) scores[i / 4][i % 4] += queries[d][row + i / 4] * keys[d][column + i % 4];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float own = fmaxf(fmaxf(scores[i][0], scores[i][1]), fmaxf(scores[i][2], scores[i][3]));
      const float now = fmaxf(most[i], mostOver(own, 16)), fade = __expf(most[i] - now);
      float part = 0;
      for (int j = 0; j < 4; ++j) part += weights[row + i][column + j] = __expf(scores[i][j] - now), sums[i][j] *= fade;
      total[i] = total[i] * fade + sumOver(part, 16);
      most[i] = now;
    }
    __syncthreads();
    for (int j = 0; j < 64; ++j) {
      for (int i = 0; i < 16; ++i) sums[i / 4][i % 4] += weights[row + i / 4][j] * values[j][column + i % 4];
    }
  }
  for (int i = 0; i < 16; ++i) out[mine + (row + i / 4) * kHead + column + i % 4] = sums[i / 4][i % 4] / total[i / 4];
}

/// Four lanes share a query, and each keeps a quarter of it and of its output in registers.
__global__ void quarters(const float* q, const float* k, const float* v, float* out, int length) {
  constexpr int kKeys = 8, kPart = kHead / 4;
  __shared__ float4 keys[32 * kHead / 4], values[32 * kHead / 4];
  const int head = blockIdx.y * length * kHead, part = threadIdx.x % 4 * kPart;
  const int mine = head + (blockIdx.x * 32 + threadIdx.x / 4) * kHead + part;
  float query[kPart], sums[kPart] = {}, most = -INFINITY, total = 0;
  for (int d = 0; d < kPart; ++d) query[d] = q[mine + d] * kScale;
  for (int first = 0; first < length; first += 32) {
    __syncthreads();
    for (int i = threadIdx.x; i < 32 * kHead / 4; i += 128) {
      keys[i] = reinterpret_cast<const float4*>(k + head + first * kHead)[i];
      values[i] = reinterpret_cast<const float4*>(v + head + first * kHead)[i];
    }
    __syncthreads();
#pragma unroll 1
    for (int start = 0; start < 32; start += kKeys) {
      float scores[kKeys] = {}, now = most;
#pragma unroll
      for (int j = 0; j < kKeys; ++j) {
        for (int d = 0; d < kPart; ++d)
          scores[j] += query[d] * reinterpret_cast<float*>(keys)[(start + j) * kHead + part + d];
        scores[j] = sumOver(scores[j], 4);
        now = fmaxf(now, scores[j]);
      }
      const float fade = __expf(most - now);
      most = now, total *= fade;
      for (float& sum : sums) sum *= fade;
#pragma unroll
      for (int j = 0; j < kKeys; ++j) {
        const float weight = __expf(scores[j] - now);
        total += weight;
        for (int d = 0; d < kPart; ++d)
          sums[d] += weight * reinterpret_cast<float*>(values)[(start + j) * kHead + part + d];
      }
    }
  }
  for (int d = 0; d < kPart; ++d) out[mine + d] = sums[d] / total;
}

int main(int count, char** arguments) {
  Suite suite(count, arguments);
  const int heads = suite.size(4, 1), length = suite.size(1024, 64);
  const size_t size = size_t{kHead} * heads * length;
  Array<float> q(size, nearZero<float>), k(size, nearZero<float>), v(size, nearZero<float>), out(size);
  Array<float> scores(static_cast<size_t>(length) * length), spare(size);
  suite.reference = [&] {
    for (size_t head = 0; head < size; head += size / heads) {
      multiplyByLibrary(q.device + head, k.device + head, scores.device, length, length, kHead, /*transposesB=*/true);
      multiplyByLibrary(scores.device, v.device + head, spare.device + head, length, kHead, length);
    }
  };
  const auto holds = [&](size_t at) {
    const size_t head = at - at % (size / heads);
    double total = 0, sum = 0;
    for (size_t key = head; key < head + size / heads; key += kHead) {
      double score = 0;
      for (int d = 0; d < kHead; ++d) score += q.host[at - at % kHead + d] * k.host[key + d];
      total += std::exp(score * kScale);
      sum += std::exp(score * kScale) * v.host[key + at % kHead];
    }
    return isClose(out.host[at], sum / total, 1e-4);
  };
  const auto run = [&](const char* name, auto kernel, int rows, int threads) {
    const auto launch = [&] {
      kernel<<<dim3(length / rows, heads), threads>>>(q.device, k.device, v.device, out.device, length);
    };
    suite.run(name, launch, [&] { return samplesHold(out.take().size(), holds); });
  };
  run("keys_in_lanes", keysInLanes, 32, 256);
  run("tiled", tiled, 64, 256);
  run("quarters*", quarters, 32, 128);
}
