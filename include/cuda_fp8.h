/* The 8-bit storage formats E4M3, E5M2 and E8M0, alone and in twos and fours. They convert, and have no arithmetic. */
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "device_types.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus

#include "heddle/tiny_formats.h"

namespace __heddle {

// Newer GPUs convert from a float. The compiler sees that a double which was made of one is exact.
#if __HEDDLE_ARCH >= 890
#define __HEDDLE_TRY_FROM_FLOAT(type)                                                      \
  const auto narrow = static_cast<float>(value);                                           \
  if (saturation == __NV_SATFINITE && !(narrow < value || narrow > value)) {               \
    unsigned short pair;                                                                   \
    asm("cvt.rn.satfinite." type "x2.f32 %0, 0f00000000, %1;" : "=h"(pair) : "f"(narrow)); \
    return pair;                                                                           \
  }
#else
#define __HEDDLE_TRY_FROM_FLOAT(type)
#endif

/// It has no infinity, and one NaN of each sign.
struct E4M3 : NarrowFormat<4, 3> {
  static __HEDDLE_HOST_DEVICE unsigned fromDouble(double value, __nv_saturation_t saturation = __NV_SATFINITE) {
    __HEDDLE_TRY_FROM_FLOAT("e4m3")
    const unsigned limit = saturation == __NV_SATFINITE ? kNan - 1 : kNan;
    const unsigned magnitude = roundMagnitude(value, Rounding::rn);
    return value != value ? kNan : signOf(value) | (magnitude < limit ? magnitude : limit);
  }
  static __HEDDLE_HOST_DEVICE float toFloat(unsigned bits) {
#if __HEDDLE_ARCH >= 890
    unsigned pair;
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(static_cast<unsigned short>(bits)));
    return Half::toFloat(static_cast<unsigned short>(pair));
#else
    return (bits & kNan) == kNan ? bitCast<float>(0x7FFFFFFF) : decodeFinite(bits);
#endif
  }
};

struct E5M2 : NarrowFormat<5, 2> {
  static __HEDDLE_HOST_DEVICE unsigned fromDouble(double value, __nv_saturation_t saturation = __NV_SATFINITE) {
    __HEDDLE_TRY_FROM_FLOAT("e5m2")
    const unsigned bits = encode(value);
    return saturation == __NV_SATFINITE && (bits & kNan) == kInfinity ? bits - 1 : bits;
  }
  static __HEDDLE_HOST_DEVICE float toFloat(unsigned bits) {
    return Half::toFloat(static_cast<unsigned short>(bits << 8));
  }
};
#undef __HEDDLE_TRY_FROM_FLOAT

/// A power of two for scaling, with no sign and no zero.
struct E8M0 {
  static __HEDDLE_HOST_DEVICE unsigned fromDouble(double value, __nv_saturation_t saturation = __NV_SATFINITE,
                                                  cudaRoundMode mode = cudaRoundPosInf) {
    const long long magnitude = bitCast<long long>(value) & ~0ULL >> 1;
    const long long exponent = ((magnitude + (mode == cudaRoundPosInf ? (1LL << 52) - 1 : 0) + 0ULL) >> 52) - 896LL;
    const unsigned limit = saturation == __NV_SATFINITE && value == value ? 254 : 255;
    return exponent < 0 ? 0 : (exponent < limit ? static_cast<unsigned>(exponent) : limit);
  }
  static __HEDDLE_HOST_DEVICE float toFloat(unsigned bits) {
    bits &= 0xFF;
    return bitCast<float>(bits == 0xFF ? 0x7FFFFFFF : (bits == 0 ? 1U << 22 : bits << 23));
  }
};

}  // namespace __heddle

#define __HEDDLE_TO_FP8(name, One, pairName, Two)                                                                  \
  __HEDDLE_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(One value, __nv_saturation_t saturation,        \
                                                                   __nv_fp8_interpretation_t format) {             \
    const double wide = __heddle::exactly(value);                                                                  \
    return format == __NV_E4M3 ? __heddle::E4M3::fromDouble(wide, saturation)                                      \
                               : __heddle::E5M2::fromDouble(wide, saturation);                                     \
  }                                                                                                                \
  __HEDDLE_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##pairName##_to_fp8x2(Two pair, __nv_saturation_t saturation, \
                                                                           __nv_fp8_interpretation_t format) {     \
    const double2 wide = __heddle::exactly(pair);                                                                  \
    return __nv_cvt_double_to_fp8(wide.x, saturation, format) | __nv_cvt_double_to_fp8(wide.y, saturation, format) \
                                                                    << 8;                                          \
  }
__HEDDLE_TO_FP8(double, double, double2, double2)
__HEDDLE_TO_FP8(float, float, float2, float2)
__HEDDLE_TO_FP8(halfraw, __half_raw, halfraw2, __half2_raw)
__HEDDLE_TO_FP8(bfloat16raw, __nv_bfloat16_raw, bfloat16raw2, __nv_bfloat162_raw)
#undef __HEDDLE_TO_FP8

#define __HEDDLE_TO_E8M0(name, One)                                                                          \
  __HEDDLE_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##name##_to_e8m0(One value, __nv_saturation_t saturation, \
                                                                    cudaRoundMode mode) {                    \
    return __heddle::E8M0::fromDouble(__heddle::exactly(value), saturation, mode);                           \
  }
__HEDDLE_TO_E8M0(double, double)
__HEDDLE_TO_E8M0(float, float)
__HEDDLE_TO_E8M0(bfloat16raw, __nv_bfloat16_raw)
#undef __HEDDLE_TO_E8M0

__HEDDLE_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits, __nv_fp8_interpretation_t format) {
  return {
      __heddle::Half::fromFloat(format == __NV_E4M3 ? __heddle::E4M3::toFloat(bits) : __heddle::E5M2::toFloat(bits))};
}
__HEDDLE_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits,
                                                            __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(bits & 0xFF, format).x, __nv_cvt_fp8_to_halfraw(bits >> 8, format).x};
}
__HEDDLE_HOST_DEVICE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t bits) {
  return {__heddle::Brain::fromFloat(__heddle::E8M0::toFloat(bits))};
}

__HEDDLE_TINY_TYPES(fp8, 8, e4m3, __heddle::E4M3)
__HEDDLE_TINY_TYPES(fp8, 8, e5m2, __heddle::E5M2)
__HEDDLE_TINY_TYPES(fp8, 8, e8m0, __heddle::E8M0)

#endif
#endif
