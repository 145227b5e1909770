// PTX corners: NaN bits, conversions, approximations of doubles, atomics on subnormals
#include "probe.h"

#define R1(text, in)                                       \
  asm volatile(text " %0, %1;" : "=r"(r) : "r"((in) ^ z)); \
  *o++ = r;
#define R2(text, x, y)                                                      \
  asm volatile(text " %0, %1, %2;" : "=r"(r) : "r"((x) ^ z), "r"((y) ^ z)); \
  *o++ = r;
#define R3(text, x, y, w)                                                                     \
  asm volatile(text " %0, %1, %2, %3;" : "=r"(r) : "r"((x) ^ z), "r"((y) ^ z), "r"((w) ^ z)); \
  *o++ = r;
#define HR(text, in)                                       \
  asm volatile(text " %0, %1;" : "=h"(h) : "r"((in) ^ z)); \
  *o++ = h;
#define H2(text, x, y)                                                      \
  asm volatile(text " %0, %1, %2;" : "=h"(h) : "r"((x) ^ z), "r"((y) ^ z)); \
  *o++ = h;
#define RH(text, in)                                                         \
  asm volatile(text " %0, %1;" : "=r"(r) : "h"((unsigned short)((in) ^ z))); \
  *o++ = r;
#define LL(text, in)                                       \
  asm volatile(text " %0, %1;" : "=l"(l) : "l"((in) ^ z)); \
  *o++ = l;
#define RL(text, in)                                       \
  asm volatile(text " %0, %1;" : "=r"(r) : "l"((in) ^ z)); \
  *o++ = r;
#define LR(text, in)                                       \
  asm volatile(text " %0, %1;" : "=l"(l) : "r"((in) ^ z)); \
  *o++ = l;
// clang-format off
#define LIST(X) \
  X(R1, "cvt.rna.tf32.f32", 0x7fc00001u) \
  X(R1, "cvt.rna.tf32.f32", 0xff800001u) \
  X(R1, "cvt.rna.tf32.f32", 0x7f7fffffu) \
  X(R1, "cvt.rna.satfinite.tf32.f32", 0x7f800000u) \
  X(R1, "cvt.rn.tf32.f32", 0xffc00001u) \
  X(R1, "cvt.rn.relu.tf32.f32", 0x80000000u) \
  X(R1, "abs.f32", 0xffc00001u) \
  X(R1, "neg.f32", 0x7fc00001u) \
  X(R1, "cvt.rni.f32.f32", 0xffc00001u) \
  X(R1, "cvt.sat.f32.f32", 0x80000000u) \
  X(R1, "cvt.ftz.f32.f32", 0xffc00001u) \
  X(R1, "rcp.rn.f32", 0xffc00001u) \
  X(R1, "rsqrt.approx.f32", 0xbf800000u) \
  X(R1, "lg2.approx.f32", 0xbf800000u) \
  X(R1, "sin.approx.f32", 0x80000000u) \
  X(R1, "sin.approx.f32", 0x00000100u) \
  X(R1, "sin.approx.f32", 0x33000000u) \
  X(R1, "cos.approx.f32", 0u) \
  X(R1, "ex2.approx.f32", 0x41200000u) \
  X(R1, "lg2.approx.f32", 0x44800000u) \
  X(R1, "tanh.approx.f32", 0x00000100u) \
  X(R1, "rsqrt.approx.f32", 0x40800000u) \
  X(R2, "min.f32", 0xffc00001u, 0x7fc00002u) \
  X(R2, "max.f32", 0x7f800001u, 0x3f800000u) \
  X(R2, "min.xorsign.abs.f32", 0xffc00001u, 0x3f800000u) \
  X(R2, "add.sat.f32", 0x80000000u, 0x80000000u) \
  X(R2, "div.full.f32", 0x7f000000u, 0x7f000000u) \
  X(R2, "div.approx.f32", 0x3f800000u, 0x00000100u) \
  X(R2, "copysign.f32", 0x80000000u, 0x7fc00001u) \
  X(R2, "min.f16x2", 0x7e01fe01u, 0x7e023c00u) \
  X(R2, "add.sat.f16x2", 0x7e018000u, 0x00008000u) \
  X(R2, "mul.ftz.f16x2", 0x040003ffu, 0x3bff4000u) \
  X(R2, "cvt.rn.relu.f16x2.f32", 0x80000000u, 0xffc00000u) \
  X(R2, "cvt.rz.satfinite.bf16x2.f32", 0xff800000u, 0x7fc00001u) \
  X(R1, "abs.f16x2", 0xfe01fc01u) \
  X(R1, "neg.bf16x2", 0x7fc17f81u) \
  X(R1, "ex2.approx.f16x2", 0xcc00fc00u) \
  X(R1, "tanh.approx.bf16x2", 0x7f800001u) \
  X(R3, "fma.rn.relu.f16x2", 0x80007e01u, 0x3c003c00u, 0x80000000u) \
  X(R3, "fma.rn.ftz.f32", 0x00800000u, 0x3f7fffffu, 0u) \
  X(R2, "mul.rn.ftz.f32", 0x00800000u, 0x3f7fffffu) \
  X(R3, "mad24.hi.sat.s32", 0x7fffffu, 0x7fffffu, 0x7fffffffu) \
  X(R3, "bfe.s32", 0x80000000u, 40u, 8u) \
  X(R3, "bfe.u32", 0xffffffffu, 0x104u, 0x104u) \
  X(R3, "fns.b32", 0xf0u, 40u, 1u) \
  X(H2, "cvt.rn.satfinite.e4m3x2.f32", 0xffc00000u, 0xff800000u) \
  X(H2, "cvt.rn.satfinite.e5m2x2.f32", 0xffc00000u, 0x7f800000u) \
  X(H2, "cvt.rn.satfinite.relu.e4m3x2.f32", 0xffc00000u, 0x80000000u) \
  X(RH, "cvt.rn.f16x2.e5m2x2", 0xfd7cu) \
  X(RH, "cvt.rn.f16x2.e4m3x2", 0xff01u) \
  X(HR, "cvt.rn.f16.f32", 0xffc00001u) \
  X(HR, "cvt.rzi.s16.f32", 0x7fc00000u) \
  X(HR, "cvt.rn.ftz.f16.f32", 0x35800000u) \
  X(RH, "cvt.f32.f16", 0xfe01u) \
  X(RH, "cvt.f32.bf16", 0xff81u) \
  X(RH, "cvt.rzi.s32.f16", 0x7e00u) \
  X(R1, "cvt.rzi.u8.f32", 0x43c80000u) \
  X(RL, "cvt.rn.f32.f64", 0xfff8000020000000ull) \
  X(RL, "cvt.rzi.u32.f64", 0x7ff8000000000000ull) \
  X(RL, "cvt.rzi.s16.f64", 0x7ff8000000000000ull) \
  X(LR, "cvt.f64.f32", 0xff800001u) \
  X(LR, "cvt.rzi.u64.f32", 0x7fc00000u) \
  X(LL, "rcp.approx.ftz.f64", 0x4008000000000000ull) \
  X(LL, "rsqrt.approx.ftz.f64", 0x4008000000000000ull) \
  X(LL, "sqrt.rn.f64", 0xbff0000000000000ull) \
  X(LL, "abs.f64", 0xfff0000000000001ull)
// clang-format on
__global__ void k(unsigned long long* o, unsigned z) {
  unsigned r;
  unsigned short h;
  unsigned long long l;
#define X(form, ...) form(__VA_ARGS__)
  LIST(X)
#undef X
}
__device__ __noinline__ void addAnywhere(float* p, float v) { atomicAdd(p, v); }
__global__ void atomics(float* g, float tiny, int pick) {
  __shared__ float s[2];
  s[0] = s[1] = 0;
  atomicAdd(g, tiny);
  atomicAdd(s, tiny);
  addAnywhere(pick ? s + 1 : g + 3, tiny);
  g[1] = s[0];
  g[2] = s[1];
}
int main() {
  unsigned long long* o = managed<unsigned long long>(128);
  k<<<1, 1>>>(o, 0);
  SHOW(cudaDeviceSynchronize());
#define X(form, ...) printf("%s = %llx\n", #__VA_ARGS__, *o++);
  LIST(X)
  float* g = managed<float>(4);
  atomics<<<1, 1>>>(g, 0x1p-140f, 1);
  cudaDeviceSynchronize();
  printf("atomicAdd of a subnormal: global %x, shared %x, shared by a generic pointer %x\n", bitsOf(g[0]), bitsOf(g[1]),
         bitsOf(g[2]));
}
