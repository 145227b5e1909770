// What the math library builds on: the formats of float and double, single instructions, and pairs of numbers.
#pragma once

#define HEDDLE_INLINE __attribute__((always_inline)) inline
/// A function of the library that is short enough to belong in its caller.
#define HEDDLE_HOT extern "C" __attribute__((always_inline))

// The library's functions call each other by their public names.
#define __device__
#include <heddle/math_declarations.h>

namespace heddle::math {

template <class Real>
struct Format;
template <>
struct Format<float> {
  using Bits = int;
  static constexpr int kFractionBits = 23;
  static constexpr int kBias = 127;
};
template <>
struct Format<double> {
  using Bits = long;
  static constexpr int kFractionBits = 52;
  static constexpr int kBias = 1023;
};

template <class Real>
using Bits = typename Format<Real>::Bits;
template <class Real>
constexpr int kFractionBits = Format<Real>::kFractionBits;
template <class Real>
constexpr Real kInfinity = __builtin_inff();
template <class Real>
constexpr Real kNan = __builtin_nanf("");

template <class Real>
constexpr Real byType(float forFloat, double forDouble) {
  return sizeof(Real) == sizeof(float) ? forFloat : static_cast<Real>(forDouble);
}

template <class Real>
HEDDLE_INLINE constexpr Bits<Real> toBits(Real x) {
  return __builtin_bit_cast(Bits<Real>, x);
}
template <class Real>
HEDDLE_INLINE constexpr Real fromBits(Bits<Real> bits) {
  return __builtin_bit_cast(Real, bits);
}

/// 2^exponent, which must be a normal number.
template <class Real>
HEDDLE_INLINE constexpr Real powerOfTwo(int exponent) {
  return fromBits<Real>(static_cast<Bits<Real>>(exponent + Format<Real>::kBias) << kFractionBits<Real>);
}

template <class Real>
HEDDLE_INLINE Real fused(Real a, Real b, Real c) {
  return __builtin_elementwise_fma(a, b, c);
}
template <class Real>
HEDDLE_INLINE Real magnitude(Real x) {
  return __builtin_elementwise_abs(x);
}
template <class Real>
HEDDLE_INLINE Real withSign(Real x, Real sign) {
  return __builtin_elementwise_copysign(x, sign);
}
/// The same for an x that has no sign. It is one instruction, where LLVM makes three of the general case.
template <class Real>
HEDDLE_INLINE Real givenSign(Real x, Real sign) {
  return fromBits<Real>(toBits(x) | (toBits(sign) & toBits(Real{-0.0})));
}
template <class Real>
HEDDLE_INLINE Real nearestInteger(Real x) {
  return __builtin_elementwise_rint(x);
}
template <class Real>
HEDDLE_INLINE bool isFinite(Real x) {
  return magnitude(x) < kInfinity<Real>;
}

/// One comparison of the bits. LLVM would turn two of the number into a much longer test of its class.
template <class Real>
HEDDLE_INLINE bool isPositiveAndFinite(Real x) {
  using Unsigned = __make_unsigned(Bits<Real>);
  return static_cast<Unsigned>(toBits(x)) - 1 < static_cast<Unsigned>(toBits(kInfinity<Real>)) - 1;
}

/// Keeps a NaN.
template <class Number>
HEDDLE_INLINE Number clamp(Number x, Number low, Number high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

// A product that no later stage fuses with a sum.
HEDDLE_INLINE float rounded(float a, float b) { return __nvvm_mul_rn_f(a, b); }
HEDDLE_INLINE double rounded(double a, double b) { return __nvvm_mul_rn_d(a, b); }

// A quotient that -prec-div=false leaves alone.
HEDDLE_INLINE float divided(float a, float b) { return __nvvm_div_rn_f(a, b); }
HEDDLE_INLINE double divided(double a, double b) { return a / b; }

// Within one unit in the last place, for normal numbers.
HEDDLE_INLINE float reciprocal(float x) { return __nvvm_rcp_approx_ftz_f(x); }
HEDDLE_INLINE double reciprocal(double x) { return 1 / x; }

/// The polynomial with these coefficients, highest power first.
template <class Real, class... Rest>
HEDDLE_INLINE Real horner(Real x, Real sum, Rest... rest) {
  ((sum = fused(sum, x, rest)), ...);
  return sum;
}

/// One of degree 8, in parts that a CPU works out side by side. The last two steps are Horner's, for accuracy.
template <class Real>
HEDDLE_INLINE Real horner(Real x, Real c8, Real c7, Real c6, Real c5, Real c4, Real c3, Real c2, Real c1, Real c0) {
  const Real square = x * x;
  const Real high = fused(fused(c8, square, fused(c7, x, c6)), square, fused(c5, x, c4));
  return horner(x, fused(high, square, fused(c3, x, c2)), c1, c0);
}

/// An integer in both forms.
template <class Real>
struct Whole {
  Real real;
  int integer;
};

/// The integer nearest to a * b, which is below 2^22 for float and 2^31 for double. It needs no conversion: the sum
/// with a large constant has the integer in its low bits.
template <class Real>
HEDDLE_INLINE Whole<Real> roundProduct(Real a, Real b) {
  constexpr Real kShift = Real{1.5} * powerOfTwo<Real>(kFractionBits<Real>);
  const Real shifted = fused(a, b, kShift);
  return {shifted - kShift,
          static_cast<int>(static_cast<unsigned>(toBits(shifted)) - static_cast<unsigned>(toBits(kShift)))};
}

/// The unevaluated sum of two numbers, which has about twice their precision.
template <class Real>
struct Pair {
  Real high;
  Real low = 0;
};

template <class Real>
constexpr Pair<Real> constant(double high, double low) {
  return {static_cast<Real>(high), static_cast<Real>(high - static_cast<Real>(high) + low)};
}
template <class Real>
constexpr Pair<Real> kLn2 = constant<Real>(0.6931471805599453, 2.3190468138462996e-17);
template <class Real>
constexpr Pair<Real> kLn10 = constant<Real>(2.302585092994046, -2.1707562233822494e-16);
template <class Real>
constexpr Pair<Real> kLog2E = constant<Real>(1.4426950408889634, 2.0355273740931033e-17);
template <class Real>
constexpr Pair<Real> kLog10E = constant<Real>(0.4342944819032518, 1.098319650216765e-17);
template <class Real>
constexpr Pair<Real> kPi = constant<Real>(3.141592653589793, 1.2246467991473532e-16);
template <class Real>
constexpr Pair<Real> kHalfPi = {kPi<Real>.high / 2, kPi<Real>.low / 2};

template <class Real>
HEDDLE_INLINE Pair<Real> exactProduct(Real a, Real b) {
  const Real high = rounded(a, b);
  return {high, fused(a, b, -high)};
}
/// `large` is zero, or at least as large as `small`.
template <class Real>
HEDDLE_INLINE Pair<Real> orderedSum(Real large, Real small) {
  const Real high = large + small;
  return {high, (large - high) + small};
}
template <class Real>
HEDDLE_INLINE Pair<Real> operator*(Pair<Real> a, Real b) {
  const Pair<Real> product = exactProduct(a.high, b);
  return {product.high, fused(a.low, b, product.low)};
}
template <class Real>
HEDDLE_INLINE Pair<Real> operator*(Pair<Real> a, Pair<Real> b) {
  const Pair<Real> product = a * b.high;
  return orderedSum(product.high, fused(a.high, b.low, product.low));
}
template <class Real>
HEDDLE_INLINE Pair<Real> operator/(Pair<Real> a, Real b) {
  const Real high = a.high / b;
  return orderedSum(high, (fused(-high, b, a.high) + a.low) / b);
}
template <class Real>
HEDDLE_INLINE Pair<Real> operator+(Pair<Real> a, Pair<Real> b) {
  const Real high = a.high + b.high;
  const Real fromB = high - a.high;
  return orderedSum(high, (a.high - (high - fromB)) + (b.high - fromB) + (a.low + b.low));
}
template <class Real>
HEDDLE_INLINE Real collapse(Pair<Real> x) {
  return x.high + x.low;
}

/// A positive finite number as fraction * 2^exponent.
template <class Real>
struct Split {
  Real fraction;
  int exponent;
  Real octaves;  ///< The exponent again.
  /// The number, scaled up if it is subnormal. Under -ftz that makes it zero, so this tells its class.
  Real scaled;
};

/// The fraction lies from `least` up to twice that.
template <class Real>
HEDDLE_INLINE Split<Real> split(Real x, Real least) {
  const bool subnormal = x < powerOfTwo<Real>(1 - Format<Real>::kBias);
  const Real scaled = subnormal ? x * powerOfTwo<Real>(kFractionBits<Real>) : x;
  const Bits<Real> bits = toBits(scaled);
  const Bits<Real> field = (bits - toBits(least)) >> kFractionBits<Real> << kFractionBits<Real>;
  // Converting the field where it lies saves a shift.
  constexpr int kLowBits = 8 * (sizeof(Real) - sizeof(int));
  const Real octaves =
      fused(static_cast<Real>(static_cast<int>(field >> kLowBits)), powerOfTwo<Real>(kLowBits - kFractionBits<Real>),
            subnormal ? Real{-kFractionBits<Real>} : 0);
  return {fromBits<Real>(bits - field),
          static_cast<int>(field >> kFractionBits<Real>) - (subnormal ? kFractionBits<Real> : 0), octaves, scaled};
}

}  // namespace heddle::math
