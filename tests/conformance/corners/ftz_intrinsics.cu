// With -ftz=true, which intrinsics and functions flush subnormal floats
// link: -ftz=true
#include "probe.h"

// clang-format off
#define LIST(X) \
  X(__fadd_rn(t, t)) X(__fadd_rz(t, t)) X(__fsub_rn(t, z)) X(__fmul_rn(t, one)) X(__fmul_ru(n, half)) \
  X(__fmaf_rn(t, one, z)) X(__fmaf_rd(t, one, z)) X(__fmaf_ieee_rn(t, one, z)) X(__fdiv_rn(t, one)) \
  X(__fdiv_rz(one, t)) X(__frcp_rn(big)) X(__fsqrt_rn(t)) X(__fsqrt_ru(t)) X(__saturatef(t)) \
  X((float)__float2int_ru(t)) X((float)__float2ll_ru(t)) X(__double2float_rn(1e-40 * one)) \
  X(__double2float_rz(1e-40 * one)) X(__fdividef(t, one)) X(__expf(-100 * one)) X(__logf(t)) X(__frsqrt_rn(t)) \
  X(t + t) X(t * one) X(t / one) X(sqrtf(t)) X(fabsf(t)) X(fmaxf(t, z)) X(ceilf(t)) X(fmaf(t, one, z)) \
  X(expf(-100 * one)) X(logf(t)) X(rsqrtf(t)) X(ldexpf(n, -2)) X((float)(t > z))
// clang-format on
__global__ void k(float* o, float t, float n, float z, float one, float half, float big) {
#define X(e) *o++ = e;
  LIST(X)
#undef X
}
int main() {
  float* o = managed<float>(64);
  k<<<1, 1>>>(o, 0x1p-140f, 0x1p-126f, 0, 1, 0.5f, 0x1p127f);
  cudaDeviceSynchronize();
#define X(e) printf("%s = %.3g\n", #e, *o++);
  LIST(X)
}
