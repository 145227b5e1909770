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

namespace __heddle {

/// It has no infinity, and one NaN of each sign.
struct E4M3 : NarrowFormat<4, 3> {
  static __HEDDLE_HOST_DEVICE unsigned fromDouble(double value, __nv_saturation_t saturation = __NV_SATFINITE) {
    const unsigned limit = saturation == __NV_SATFINITE ? kNan - 1 : kNan;
    const unsigned magnitude = roundMagnitude(value, Rounding::rn);
    return value != value ? kNan : signOf(value) | (magnitude < limit ? magnitude : limit);
  }
  static __HEDDLE_HOST_DEVICE float toFloat(unsigned bits) {
    return (bits & kNan) == kNan ? bitCast<float>(0x7FFFFFFF) : decodeFinite(bits);
  }
};

struct E5M2 : NarrowFormat<5, 2> {
  static __HEDDLE_HOST_DEVICE unsigned fromDouble(double value, __nv_saturation_t saturation = __NV_SATFINITE) {
    const unsigned bits = encode(value);
    return saturation == __NV_SATFINITE && (bits & kNan) == kInfinity ? bits - 1 : bits;
  }
  static __HEDDLE_HOST_DEVICE float toFloat(unsigned bits) { return decode(bits); }
};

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

// What converts to 8 bits, as doubles.
__HEDDLE_HOST_DEVICE double exactly(double value) { return value; }
__HEDDLE_HOST_DEVICE double exactly(__half_raw value) { return Half::toFloat(value.x); }
__HEDDLE_HOST_DEVICE double exactly(__nv_bfloat16_raw value) { return Brain::toFloat(value.x); }
__HEDDLE_HOST_DEVICE double exactly(__half value) { return widen(value); }
__HEDDLE_HOST_DEVICE double exactly(__nv_bfloat16 value) { return widen(value); }
__HEDDLE_HOST_DEVICE double2 exactly(double2 pair) { return pair; }
__HEDDLE_HOST_DEVICE double2 exactly(float2 pair) { return {pair.x, pair.y}; }
__HEDDLE_HOST_DEVICE double2 exactly(__half2_raw pair) { return {Half::toFloat(pair.x), Half::toFloat(pair.y)}; }
__HEDDLE_HOST_DEVICE double2 exactly(__nv_bfloat162_raw pair) {
  return {Brain::toFloat(pair.x), Brain::toFloat(pair.y)};
}

template <class Format>
__HEDDLE_HOST_DEVICE unsigned packBytes(double2 pair) {
  return Format::fromDouble(pair.x) | Format::fromDouble(pair.y) << 8;
}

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

#define __HEDDLE_FP8_TYPES(suffix, Format)                                                                             \
  struct __nv_fp8_##suffix {                                                                                           \
    __nv_fp8_storage_t __x;                                                                                            \
    __nv_fp8_##suffix() = default;                                                                                     \
    template <class Number, class = decltype(double{__heddle::exactly(Number())})>                                     \
    __HEDDLE_HOST_DEVICE explicit __nv_fp8_##suffix(Number value)                                                      \
        : __x(Format::fromDouble(__heddle::exactly(value))) {}                                                         \
    __HEDDLE_HOST_DEVICE explicit operator float() const { return Format::toFloat(__x); }                              \
    __HEDDLE_HOST_DEVICE explicit operator double() const { return Format::toFloat(__x); }                             \
    __HEDDLE_HOST_DEVICE explicit operator bool() const { return Format::toFloat(__x) != 0; }                          \
    __HEDDLE_HOST_DEVICE explicit operator __half() const { return __float2half(Format::toFloat(__x)); }               \
    __HEDDLE_HOST_DEVICE explicit operator __nv_bfloat16() const { return __float2bfloat16(Format::toFloat(__x)); }    \
    template <class Integer, class = typename __heddle::EnableIf<!__is_class(Integer)>::type,                          \
              class = decltype(Integer() % 1)>                                                                         \
    __HEDDLE_HOST_DEVICE explicit operator Integer() const {                                                           \
      return __heddle::floatAsInteger<Integer>(Format::toFloat(__x), __heddle::Rounding::rz);                          \
    }                                                                                                                  \
  };                                                                                                                   \
  struct __nv_fp8x2_##suffix {                                                                                         \
    __nv_fp8x2_storage_t __x;                                                                                          \
    __nv_fp8x2_##suffix() = default;                                                                                   \
    template <class Pair, class = decltype(__heddle::exactly(Pair()).y)>                                               \
    __HEDDLE_HOST_DEVICE explicit __nv_fp8x2_##suffix(Pair pair)                                                       \
        : __x(__heddle::packBytes<Format>(__heddle::exactly(pair))) {}                                                 \
    __HEDDLE_HOST_DEVICE explicit operator float2() const {                                                            \
      return {Format::toFloat(__x), Format::toFloat(__x >> 8)};                                                        \
    }                                                                                                                  \
    __HEDDLE_HOST_DEVICE explicit operator __half2() const { return __float22half2_rn(operator float2()); }            \
    __HEDDLE_HOST_DEVICE explicit operator __nv_bfloat162() const { return __float22bfloat162_rn(operator float2()); } \
  };                                                                                                                   \
  struct __nv_fp8x4_##suffix {                                                                                         \
    __nv_fp8x4_storage_t __x;                                                                                          \
    __nv_fp8x4_##suffix() = default;                                                                                   \
    template <class Pair>                                                                                              \
    __HEDDLE_HOST_DEVICE explicit __nv_fp8x4_##suffix(Pair low, Pair high)                                             \
        : __x(__nv_fp8x2_##suffix(low).__x | unsigned{__nv_fp8x2_##suffix(high).__x} << 16) {}                         \
    template <class Four, class = decltype(Four().w)>                                                                  \
    __HEDDLE_HOST_DEVICE explicit __nv_fp8x4_##suffix(Four four)                                                       \
        : __nv_fp8x4_##suffix(double2{four.x, four.y}, double2{four.z, four.w}) {}                                     \
    __HEDDLE_HOST_DEVICE explicit operator float4() const {                                                            \
      return {Format::toFloat(__x), Format::toFloat(__x >> 8), Format::toFloat(__x >> 16),                             \
              Format::toFloat(__x >> 24)};                                                                             \
    }                                                                                                                  \
  };
__HEDDLE_FP8_TYPES(e4m3, __heddle::E4M3)
__HEDDLE_FP8_TYPES(e5m2, __heddle::E5M2)
__HEDDLE_FP8_TYPES(e8m0, __heddle::E8M0)
#undef __HEDDLE_FP8_TYPES

#endif
#endif
