// What the storage formats of 8, 6 and 4 bits share.
#pragma once

#include "../cuda_bf16.h"
#include "../device_types.h"

namespace __heddle {

// What converts to these formats, as doubles.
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

template <class Format, int Width>
__HEDDLE_HOST_DEVICE unsigned packPair(double2 pair) {
  return Format::fromDouble(pair.x) | Format::fromDouble(pair.y) << Width;
}

/// A format in which all bits are numbers. Conversions saturate, and a NaN becomes the largest.
template <int ExponentBits, int FractionBits>
struct FiniteFormat {
  using Layout = NarrowFormat<ExponentBits, FractionBits>;
  static __HEDDLE_HOST_DEVICE unsigned fromDouble(double value, cudaRoundMode mode = cudaRoundNearest) {
    constexpr unsigned kLargest = Layout::kSign - 1;
    const unsigned magnitude = Layout::roundMagnitude(value, mode == cudaRoundZero ? Rounding::rz : Rounding::rn);
    return value != value ? kLargest : Layout::signOf(value) | (magnitude < kLargest ? magnitude : kLargest);
  }
  static __HEDDLE_HOST_DEVICE float toFloat(unsigned bits) { return Layout::decodeFinite(bits); }
};

}  // namespace __heddle

/// The classes of one, two and four numbers, each in `width` bits.
#define __HEDDLE_TINY_TYPES(family, width, suffix, Format)                                                             \
  struct __nv_##family##_##suffix {                                                                                    \
    __nv_##family##_storage_t __x;                                                                                     \
    __nv_##family##_##suffix() = default;                                                                              \
    template <class Number, class = decltype(double{__heddle::exactly(Number())})>                                     \
    __HEDDLE_HOST_DEVICE explicit __nv_##family##_##suffix(Number value)                                               \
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
  struct __nv_##family##x2_##suffix {                                                                                  \
    __nv_##family##x2_storage_t __x;                                                                                   \
    __nv_##family##x2_##suffix() = default;                                                                            \
    template <class Pair, class = decltype(__heddle::exactly(Pair()).y)>                                               \
    __HEDDLE_HOST_DEVICE explicit __nv_##family##x2_##suffix(Pair pair)                                                \
        : __x(__heddle::packPair<Format, width>(__heddle::exactly(pair))) {}                                           \
    __HEDDLE_HOST_DEVICE explicit operator float2() const {                                                            \
      return {Format::toFloat(__x), Format::toFloat(__x >> width)};                                                    \
    }                                                                                                                  \
    __HEDDLE_HOST_DEVICE explicit operator __half2() const { return __float22half2_rn(operator float2()); }            \
    __HEDDLE_HOST_DEVICE explicit operator __nv_bfloat162() const { return __float22bfloat162_rn(operator float2()); } \
  };                                                                                                                   \
  struct __nv_##family##x4_##suffix {                                                                                  \
    __nv_##family##x4_storage_t __x;                                                                                   \
    __nv_##family##x4_##suffix() = default;                                                                            \
    template <class Pair>                                                                                              \
    __HEDDLE_HOST_DEVICE explicit __nv_##family##x4_##suffix(Pair low, Pair high)                                      \
        : __x(__nv_##family##x2_##suffix(low).__x | unsigned{__nv_##family##x2_##suffix(high).__x} << 2 * width) {}    \
    template <class Four, class = decltype(Four().w)>                                                                  \
    __HEDDLE_HOST_DEVICE explicit __nv_##family##x4_##suffix(Four four)                                                \
        : __nv_##family##x4_##suffix(double2{four.x, four.y}, double2{four.z, four.w}) {}                              \
    __HEDDLE_HOST_DEVICE explicit operator float4() const {                                                            \
      return {Format::toFloat(__x), Format::toFloat(__x >> width), Format::toFloat(__x >> 2 * width),                  \
              Format::toFloat(__x >> 3 * width)};                                                                      \
    }                                                                                                                  \
  };

/// The C functions of a family of finite formats. They need __heddle::familyFromDouble and familyToFloat.
#define __HEDDLE_TO_FINITE(family, width, name, One, pairName, Two)                                                \
  __HEDDLE_HOST_DEVICE __nv_##family##_storage_t __nv_cvt_##name##_to_##family(                                    \
      One value, __nv_##family##_interpretation_t format, cudaRoundMode mode) {                                    \
    return __heddle::family##FromDouble(__heddle::exactly(value), format, mode);                                   \
  }                                                                                                                \
  __HEDDLE_HOST_DEVICE __nv_##family##x2_storage_t __nv_cvt_##pairName##_to_##family##x2(                          \
      Two pair, __nv_##family##_interpretation_t format, cudaRoundMode mode) {                                     \
    const double2 wide = __heddle::exactly(pair);                                                                  \
    return __heddle::family##FromDouble(wide.x, format, mode) | __heddle::family##FromDouble(wide.y, format, mode) \
                                                                    << width;                                      \
  }
#define __HEDDLE_FINITE_CONVERSIONS(family, width)                                                              \
  __HEDDLE_TO_FINITE(family, width, double, double, double2, double2)                                           \
  __HEDDLE_TO_FINITE(family, width, float, float, float2, float2)                                               \
  __HEDDLE_TO_FINITE(family, width, halfraw, __half_raw, halfraw2, __half2_raw)                                 \
  __HEDDLE_TO_FINITE(family, width, bfloat16raw, __nv_bfloat16_raw, bfloat16raw2, __nv_bfloat162_raw)           \
  __HEDDLE_HOST_DEVICE __half_raw __nv_cvt_##family##_to_halfraw(__nv_##family##_storage_t bits,                \
                                                                 __nv_##family##_interpretation_t format) {     \
    return __float2half(__heddle::family##ToFloat(bits, format));                                               \
  }                                                                                                             \
  __HEDDLE_HOST_DEVICE __half2_raw __nv_cvt_##family##x2_to_halfraw2(__nv_##family##x2_storage_t bits,          \
                                                                     __nv_##family##_interpretation_t format) { \
    return __floats2half2_rn(__heddle::family##ToFloat(bits, format),                                           \
                             __heddle::family##ToFloat(bits >> width, format));                                 \
  }
