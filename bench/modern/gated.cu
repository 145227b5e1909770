// The gated activation silu(gate) * up, on halves in pairs.
#include <cuda_fp16.h>

#include "suite.h"

__device__ half2 throughFloats(half2 gate, half2 up) {
  const float2 x = __half22float2(gate);
  return __hmul2(__floats2half2_rn(x.x / (1 + __expf(-x.x)), x.y / (1 + __expf(-x.y))), up);
}

__global__ void pairs(const half2* gate, const half2* up, half2* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = throughFloats(gate[i], up[i]);
}

__global__ void inHalves(const half2* gate, const half2* up, half2* out, int count) {
  const half2 one = __float2half2_rn(1);
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    out[i] = __hmul2(__hmul2(gate[i], h2rcp(__hadd2(one, h2exp(__hneg2(gate[i]))))), up[i]);
}

__global__ void packs(const half2* gate, const half2* up, half2* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (4 * i >= count) return;
  float4 x = reinterpret_cast<const float4*>(gate)[i];
  const float4 y = reinterpret_cast<const float4*>(up)[i];
  auto* own = reinterpret_cast<half2*>(&x);
  for (int j = 0; j < 4; ++j) own[j] = throughFloats(own[j], reinterpret_cast<const half2*>(&y)[j]);
  reinterpret_cast<float4*>(out)[i] = x;
}

int main(int count, char** arguments) {
  Suite suite(count, arguments);
  const int size = suite.size(1 << 25, 1 << 13);
  Array<half> gate(size, [] { return between<half>(-4, 4); }), up(size, nearZero<half>), out(size);
  suite.compareWithCopy(3 * out.bytes());
  const auto holds = [&](size_t at) {
    const double x = __half2float(gate.host[at]);
    return isClose(__half2float(out.host[at]), x / (1 + std::exp(-x)) * __half2float(up.host[at]), 4e-3);
  };
  const auto run = [&](const char* name, auto kernel, int blocks) {
    const auto paired = [](const Array<half>& array) { return reinterpret_cast<half2*>(array.device); };
    const auto launch = [&] { kernel<<<blocks, 256>>>(paired(gate), paired(up), paired(out), size / 2); };
    suite.run(name, launch, [&] { return samplesHold(out.take().size(), holds); });
  };
  run("pairs", pairs, size / 512);
  run("in_halves", inHalves, 1056);
  run("packs*", packs, size / 2048);
}
