// An elementwise sum, four floats at a time.
#include "suite.h"

__device__ float4 operator+(float4 a, float4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }

__global__ void once(const float4* a, const float4* b, float4* c, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] = a[i] + b[i];
}

__global__ void twice(const float4* __restrict__ a, const float4* __restrict__ b, float4* __restrict__ c, int count) {
  for (int j = 0; j < 2; ++j) {
    const size_t i = (size_t{2} * blockIdx.x + j) * blockDim.x + threadIdx.x;
    if (i < static_cast<size_t>(count)) c[i] = __ldg(a + i) + __ldg(b + i);
  }
}

int main(int count, char** arguments) {
  Suite suite(count, arguments);
  const int size = suite.size(1 << 24, 1 << 12);
  Array<float> a(size, nearZero<float>), b(size, nearZero<float>), c(size);
  suite.compareWithCopy(3 * c.bytes());
  const auto run = [&](const char* name, auto kernel, int blocks) {
    const auto packs = [](const Array<float>& array) { return reinterpret_cast<float4*>(array.device); };
    const auto holds = [&](size_t at) { return c.host[at] == a.host[at] + b.host[at]; };
    suite.run(
        name, [&] { kernel<<<blocks, 256>>>(packs(a), packs(b), packs(c), size / 4); },
        [&] { return samplesHold(c.take().size(), holds); });
  };
  run("once", once, size / 1024);
  run("twice*", twice, size / 2048);
}
