// Weights of 4 bits times a vector of 8 bits, with a scale for each 32, and a warp for each row.
#include <cuda_fp16.h>

#include "suite.h"

constexpr int kColumns = 4096, kGroups = kColumns / 32;

/// Byte `i` has the weights `i` and `i + 16`, each 8 too high.
struct Weights {
  half scale;
  unsigned short nibbles[8];
};

struct Inputs {
  half2 scaleAndSum;
  int bytes[8];
};

__device__ void finishRow(float sum, float* out) {
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance);
  if (threadIdx.x == 0) *out = sum;
}

__device__ int dot(unsigned nibbles, int low, int high, int sum) {
  sum = __dp4a(static_cast<int>(nibbles & 0x0f0f0f0f), low, sum);
  return __dp4a(static_cast<int>(nibbles >> 4 & 0x0f0f0f0f), high, sum);
}

/// The scales lie apart, and a lane takes a whole group in one load.
__global__ void planar(const uint4* nibbles, const half* scales, const int4* bytes, const half2* factors, float* out) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int group = threadIdx.x; group < kGroups; group += 32) {
    const uint4 w = nibbles[row * kGroups + group];
    const int4 low = bytes[2 * group], high = bytes[2 * group + 1];
    const int whole =
        dot(w.w, low.w, high.w, dot(w.z, low.z, high.z, dot(w.y, low.y, high.y, dot(w.x, low.x, high.x, 0))));
    const float2 factor = __half22float2(factors[group]);
    sum += __half2float(scales[row * kGroups + group]) * (whole * factor.x - 8 * factor.y);
  }
  finishRow(sum, out + row);
}

/// Each group is a structure of 18 bytes, which kLanes lanes share.
template <int kLanes>
__global__ void structures(const Weights* weights, const Inputs* inputs, float* out) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y, first = threadIdx.x % kLanes * (4 / kLanes);
  float sum = 0;
  for (int group = threadIdx.x / kLanes; group < kGroups; group += 32 / kLanes) {
    const Weights& w = weights[row * kGroups + group];
    const Inputs& x = inputs[group];
    int whole = 0;
    for (int i = first; i < first + 4 / kLanes; ++i)
      whole = dot(w.nibbles[2 * i] | w.nibbles[2 * i + 1] << 16, x.bytes[i], x.bytes[i + 4], whole);
    const float2 factor = __half22float2(x.scaleAndSum);
    sum += __half2float(w.scale) * (whole * factor.x - 8.0F / kLanes * factor.y);
  }
  finishRow(sum, out + row);
}

Weights randomWeights() {
  Weights weights = {between<half>(0.5, 1)};
  for (unsigned short& four : weights.nibbles) four = generator();
  return weights;
}

Inputs randomInputs() {
  signed char bytes[32];
  int sum = 0;
  for (signed char& byte : bytes) sum += byte = static_cast<signed char>(generator() % 64 - 32);
  Inputs inputs = {__floats2half2_rn(0.25, 0.25F * sum)};
  std::memcpy(inputs.bytes, bytes, sizeof bytes);
  return inputs;
}

/// The bytes at `offset` of each element of `from`.
template <class Part, class Whole>
std::function<Part()> partsOf(const Array<Whole>& from, size_t offset, size_t count = 1) {
  return [&from, offset, count, next = size_t{0}]() mutable {
    Part part;
    std::memcpy(&part, reinterpret_cast<const char*>(&from.host[next / count]) + offset + next % count * sizeof part,
                sizeof part);
    return ++next, part;
  };
}

int main(int count, char** arguments) {
  Suite suite(count, arguments);
  const size_t rows = suite.size(16384, 8);
  const Array<Weights> weights(rows * kGroups, randomWeights);
  const Array<Inputs> inputs(kGroups, randomInputs);
  const Array<uint4> nibbles(rows * kGroups, partsOf<uint4>(weights, sizeof(half)));
  const Array<half> scales(rows * kGroups, partsOf<half>(weights, 0));
  const Array<int4> bytes(size_t{2} * kGroups, partsOf<int4>(inputs, sizeof(half2), 2));
  const Array<half2> factors(kGroups, partsOf<half2>(inputs, 0));
  Array<float> out(rows);
  suite.compareWithCopy(weights.bytes());
  const auto holds = [&](size_t row) {
    double sum = 0;
    for (int column = 0; column < kColumns; ++column) {
      const Weights& w = weights.host[row * kGroups + column / 32];
      const int nibble = reinterpret_cast<const unsigned char*>(w.nibbles)[column % 16] >> (column / 16 % 2 * 4) & 15;
      sum += 0.25 * __half2float(w.scale) * (nibble - 8) *
             reinterpret_cast<const signed char*>(inputs.host[column / 32].bytes)[column % 32];
    }
    return std::fabs(out.host[row] - sum) < 0.05;
  };
  const auto isRight = [&] { return samplesHold(out.take().size(), holds); };
  const dim3 block(32, 4);
  suite.run(
      "planar",
      [&] { planar<<<rows / 4, block>>>(nibbles.device, scales.device, bytes.device, factors.device, out.device); },
      isRight);
  suite.run(
      "structures", [&] { structures<2><<<rows / 4, block>>>(weights.device, inputs.device, out.device); }, isRight);
  suite.run(
      "whole_structures*", [&] { structures<1><<<rows / 4, block>>>(weights.device, inputs.device, out.device); },
      isRight);
}
