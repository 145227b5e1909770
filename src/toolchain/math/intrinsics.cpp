// __expf and its kin: an approximate instruction each, and little else. Under --use_fast_math the compiler calls
// __heddle_fast_NAME in place of NAME; those flush subnormals too.
#include "toolchain/math/real.h"

namespace heddle::math {
namespace {

#define HEDDLE_APPROXIMATIONS(Name, ftz)                                               \
  struct Name {                                                                        \
    static float exp2(float x) { return __nvvm_ex2_approx##ftz##_f(x); }               \
    static float log2(float x) { return __nvvm_lg2_approx##ftz##_f(x); }               \
    static float sin(float x) { return __nvvm_sin_approx##ftz##_f(x); }                \
    static float cos(float x) { return __nvvm_cos_approx##ftz##_f(x); }                \
    static float divide(float x, float y) { return __nvvm_div_approx##ftz##_f(x, y); } \
  };
HEDDLE_APPROXIMATIONS(Gradual, )
HEDDLE_APPROXIMATIONS(Flushing, _ftz)

/// Not tanh.approx, which the targets before sm_75 lack. The bound is 2^-11 of the result.
HEDDLE_INLINE float roughTanh(float x) {
  const float far = fused(reciprocal(Flushing::exp2(x * (2 * kLog2E<float>.high)) + 1), -2.0F, 1.0F);
  return magnitude(x) < 0x1p-5F ? fused(x * x * (-1.0F / 3), x, x) : far;
}

}  // namespace

#define HEDDLE_INTRINSICS(prefix, Use)                                                     \
  HEDDLE_HOT float prefix##expf(float x) { return Use::exp2(x * kLog2E<float>.high); }     \
  HEDDLE_HOT float prefix##exp10f(float x) { return Use::exp2(x * 3.32192809F); }          \
  HEDDLE_HOT float prefix##log2f(float x) { return Use::log2(x); }                         \
  HEDDLE_HOT float prefix##logf(float x) { return Use::log2(x) * kLn2<float>.high; }       \
  HEDDLE_HOT float prefix##log10f(float x) { return Use::log2(x) * 0.301029996F; }         \
  HEDDLE_HOT float prefix##powf(float x, float y) { return Use::exp2(y * Use::log2(x)); }  \
  HEDDLE_HOT float prefix##sinf(float x) { return Use::sin(x); }                           \
  HEDDLE_HOT float prefix##cosf(float x) { return Use::cos(x); }                           \
  HEDDLE_HOT float prefix##tanf(float x) { return Use::divide(Use::sin(x), Use::cos(x)); } \
  HEDDLE_HOT float prefix##tanhf(float x) { return roughTanh(x); }                         \
  HEDDLE_HOT float prefix##fdividef(float x, float y) { return Use::divide(x, y); }        \
  HEDDLE_HOT void prefix##sincosf(float x, float* sine, float* cosine) {                   \
    *sine = Use::sin(x);                                                                   \
    *cosine = Use::cos(x);                                                                 \
  }
HEDDLE_INTRINSICS(__, Gradual)
HEDDLE_INTRINSICS(__heddle_fast_, Flushing)
HEDDLE_INTRINSICS(__heddle_fast___, Flushing)

HEDDLE_HOT float __heddle_fast_exp2f(float x) { return Flushing::exp2(x); }
HEDDLE_HOT float __heddle_fast_sqrtf(float x) { return __nvvm_sqrt_approx_ftz_f(x); }
HEDDLE_HOT float __heddle_fast_rsqrtf(float x) { return __nvvm_rsqrt_approx_ftz_f(x); }

HEDDLE_HOT float fdividef(float x, float y) { return x / y; }
HEDDLE_HOT float __frsqrt_rn(float x) { return static_cast<float>(1 / sqrt(double{x})); }

}  // namespace heddle::math
