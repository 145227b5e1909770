// The bits of NaNs that are computed or only moved, products of halves that are fused with sums, and 128-bit atomics.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdio>
#include <cstring>

__global__ void makeNans(float* out, const float* in, int count) {
  const float infinity = in[0], zero = in[1], payload = in[2];
  out[0] = infinity * zero;
  out[1] = payload + 1;
  out[2] = fmaf(payload, zero, infinity);
  out[3] = payload;
  float sum = 0;
  for (int i = 0; i < count; ++i) sum += in[i] - infinity;
  out[4] = sum;
  out[5] = count > 100 ? sum : payload;
}

template <class Real>
__global__ void fuse(float* out, const float* in) {
  const Real x = in[0], y = in[1], z = in[2], c = in[3];
  out[0] = x * x + c;
  out[1] = -c - y * y;
  const Real kept = z * z;
  out[2] = kept + c;
  out[3] = kept;
}

struct alignas(16) Pair {
  unsigned long long low, high;
};

__global__ void count(Pair* pair) {
  Pair seen = {0, 0}, expected;
  do {
    expected = seen;
    seen = atomicCAS(pair, expected, Pair{expected.low + 1, expected.high + threadIdx.x});
  } while (seen.low != expected.low || seen.high != expected.high);
  if (threadIdx.x == 0 && blockIdx.x == 0) pair[2] = atomicExch(pair + 1, Pair{5, 6});
}

int main() {
  float *in, *out;
  cudaMallocManaged(&in, 64);
  cudaMallocManaged(&out, 64);
  const unsigned bits[] = {0x7f800000, 0, 0xffc01234};
  std::memcpy(in, bits, sizeof bits);
  makeNans<<<1, 1>>>(out, in, 2);
  cudaDeviceSynchronize();
  for (int i = 0; i < 6; ++i) std::printf("%08x\n", reinterpret_cast<unsigned*>(out)[i]);

  for (const int fractionBits : {10, 7}) {
    const float step = 1.0f / (1 << fractionBits);
    in[0] = in[1] = in[2] = 1 + step, in[3] = -(1 + 2 * step);
    (fractionBits == 10 ? fuse<half> : fuse<nv_bfloat16>)<<<1, 1>>>(out, in);
    cudaDeviceSynchronize();
    std::printf("%g %g %g %g\n", out[0], out[1], out[2], out[3]);
  }

  Pair* pairs;
  cudaMallocManaged(&pairs, 3 * sizeof(Pair));
  pairs[0] = {0, 0}, pairs[1] = {3, 4};
  count<<<8, 64>>>(pairs);
  cudaDeviceSynchronize();
  for (int i = 0; i < 3; ++i) std::printf("%llu %llu\n", pairs[i].low, pairs[i].high);
}
