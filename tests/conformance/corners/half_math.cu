// Half and bfloat16 on the device: hashes over all 65536 inputs, and the fusing of a * b + c
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "probe.h"

// clang-format off
#define LIST(X) \
  X(hsqrt(a)) X(hrsqrt(a)) X(hrcp(a)) X(hexp(a)) X(hexp2(a)) X(hexp10(a)) X(hlog(a)) X(hlog2(a)) X(hlog10(a)) \
  X(hsin(a)) X(hcos(a)) X(htanh(a)) X(hceil(a)) X(hrint(a)) X(__hneg(a)) X(__habs(a)) X(__hdiv(a, b)) \
  X(__hmax(a, b)) X(__hmin_nan(a, b)) X(__hadd_sat(a, b)) X(__hfma_relu(a, b, c)) X(__hfma_sat(a, b, c)) \
  X(a * b + c) X(__hadd_rn(__hmul_rn(a, b), c))
// clang-format on
template <class T>
__device__ T from(unsigned bits) {
  unsigned short s = bits;
  T t;
  memcpy(&t, &s, 2);
  return t;
}
template <class T>
__device__ unsigned to(T t) {
  unsigned short s;
  memcpy(&s, &t, 2);
  return s;
}
template <class T>
__global__ void k(unsigned* o) {
  unsigned i = blockIdx.x * 256 + threadIdx.x;
  T a = from<T>(i), b = from<T>(i * 40503u >> 3), c = from<T>(i * 2654435761u >> 13);
#define X(e) atomicAdd(o++, (to<T>(e) + 1) * (i * 2654435761u | 1));
  LIST(X)
#undef X
}
__global__ void fused(half* h) { h[3] = h[0] * h[1] + h[2]; }
int main() {
  unsigned *h = managed<unsigned>(32), *b = managed<unsigned>(32);
  k<half><<<256, 256>>>(h);
  k<__nv_bfloat16><<<256, 256>>>(b);
  cudaDeviceSynchronize();
#define X(e) printf("%s: half %08x, bfloat16 %08x\n", #e, *h++, *b++);
  LIST(X)
  half* v = managed<half>(4);
  v[0] = v[1] = half(1 + 0x1p-10f);
  v[2] = half(-(1 + 0x1p-9f));
  fused<<<1, 1>>>(v);
  cudaDeviceSynchronize();
  printf("x * x - round(x * x) = %g\n", (float)v[3]);
}
