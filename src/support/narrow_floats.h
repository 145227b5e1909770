// The tensor cores' formats, one number at a time.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace heddle {

inline float halfToFloat(uint32_t bits) {
  const uint32_t magnitude = (bits & 0x7fff) << 13;
  const uint32_t sign = (bits & 0x8000) << 16;
  if ((bits & 0x7c00) == 0x7c00) return std::bit_cast<float>(sign | 0x7f80'0000 | magnitude);
  return std::bit_cast<float>(sign | magnitude) * 0x1p112F;
}

/// To nearest. `Real` is float or double.
template <class Real>
uint32_t toHalf(Real value) {
  if (std::isnan(value)) return 0x7fff;
  const uint32_t sign = std::signbit(value) ? 0x8000 : 0;
  const Real magnitude = std::fabs(value);
  if (magnitude >= 65520) return sign | 0x7c00;
  const int exponent = magnitude < 0x1p-14F ? -14 : std::ilogb(magnitude);
  return sign | (((exponent + 14) << 10) + static_cast<uint32_t>(std::nearbyint(std::ldexp(magnitude, 10 - exponent))));
}

inline float bfloatToFloat(uint32_t bits) { return std::bit_cast<float>(bits << 16); }

inline uint32_t toBfloat(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return std::isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

inline float e4m3ToFloat(uint32_t bits) {
  return (bits & 0x7f) == 0x7f ? NAN : halfToFloat((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 0x1p8F;
}

}  // namespace heddle
