// The exact functions: rounding, remainders, and the parts of a number.
#include "toolchain/math/exports.h"

namespace heddle::math {
namespace {

constexpr int kIntMax = __INT_MAX__;

template <class Real>
HEDDLE_INLINE Real roundHalfAway(Real x) {
  const Real whole = __builtin_elementwise_trunc(x);
  return magnitude(x - whole) >= Real{0.5} ? whole + withSign(Real{1}, x) : whole;
}

// These saturate, where a cast would be undefined.
HEDDLE_INLINE long nearestLong(float x) { return __nvvm_f2ll_rn(x); }
HEDDLE_INLINE long nearestLong(double x) { return __nvvm_d2ll_rn(x); }

template <class Real>
HEDDLE_INLINE Real fractionOf(Real x, int* exponent) {
  const Split<Real> parts = split(magnitude(x), Real{0.5});
  const bool ordinary = isPositiveAndFinite(parts.scaled);
  *exponent = ordinary ? parts.exponent : 0;
  return ordinary ? withSign(parts.fraction, x) : x;
}

template <class Real>
HEDDLE_INLINE int integerExponent(Real x) {
  const Split<Real> parts = split(magnitude(x), Real{1});
  if (!(parts.scaled > 0)) return -kIntMax - 1;
  return isFinite(x) ? parts.exponent : kIntMax;
}

template <class Real>
HEDDLE_INLINE Real realExponent(Real x) {
  if (split(magnitude(x), Real{1}).scaled == 0) return -kInfinity<Real>;
  return isFinite(x) ? static_cast<Real>(integerExponent(x)) : magnitude(x);
}

/// Only the last product can round.
template <class Real>
HEDDLE_INLINE Real scale(Real x, long by) {
  constexpr long kLimit = Format<Real>::kBias * 3 / 2;
  int own = 0;
  const Real fraction = fractionOf(x, &own);
  const auto exponent = static_cast<int>(clamp(own + clamp(by, -2 * kLimit, 2 * kLimit), -kLimit, kLimit));
  return rounded(fraction * powerOfTwo<Real>(exponent / 2), powerOfTwo<Real>(exponent - exponent / 2));
}

template <class Real>
HEDDLE_INLINE Real wholeAndFraction(Real x, Real* whole) {
  *whole = __builtin_elementwise_trunc(x);
  return withSign(x == *whole ? 0 : x - *whole, x);
}

template <class Real>
HEDDLE_INLINE Real neighbour(Real x, Real toward) {
  if (__builtin_isunordered(x, toward)) return x + toward;
  if (x == toward) return toward;
  if (x == 0) return withSign(fromBits<Real>(1), toward);
  return fromBits<Real>(toBits(x) + ((x < toward) == (x > 0) ? 1 : -1));
}

/// Long division with digits so short that an estimate of each is at most one too large, and each step is exact.
template <class Real>
Real truncatedRemainder(Real x, Real y) {
  constexpr int kDigitBits = kFractionBits<Real> - 2;
  if (!isFinite(x) || y == 0 || __builtin_isnan(y)) return kNan<Real>;
  const Real divisor = magnitude(y);
  Real rest = magnitude(x);
  while (rest >= divisor) {
    Real step = divisor;
    if (rest > divisor * powerOfTwo<Real>(kDigitBits)) [[unlikely]] {
      step = scale(divisor, integerExponent(rest) - integerExponent(divisor) - kDigitBits + 1);
    }
    const Real digit = __builtin_elementwise_trunc(divided(rest, step));
    rest = fused(-digit, step, rest);
    rest = rest < 0 ? rest + step : rest;
  }
  return withSign(rest, x);
}

/// The quotient has its sign and its three lowest bits.
template <class Real>
Real nearestRemainder(Real x, Real y, int* quotient) {
  const Real divisor = magnitude(y);
  Real rest = magnitude(truncatedRemainder(x, 8 * divisor));
  int digits = 0;
  for (int weight = 4; weight > 0; weight /= 2) {
    const Real step = divisor * static_cast<Real>(weight);
    if (rest >= step) rest -= step, digits += weight;
  }
  if (rest > divisor - rest || (rest == divisor - rest && digits % 2 != 0)) rest -= divisor, ++digits;
  *quotient = (toBits(x) ^ toBits(y)) < 0 ? -(digits & 7) : digits & 7;
  return toBits(x) < 0 ? -rest : rest;
}

}  // namespace

HEDDLE_BOTH(fabs, magnitude)
HEDDLE_BOTH(ceil, __builtin_elementwise_ceil)
HEDDLE_BOTH(floor, __builtin_elementwise_floor)
HEDDLE_BOTH(trunc, __builtin_elementwise_trunc)
HEDDLE_BOTH(rint, nearestInteger)
HEDDLE_BOTH(nearbyint, nearestInteger)
HEDDLE_BOTH(round, roundHalfAway)
HEDDLE_BOTH(logb, realExponent)

#define HEDDLE_PARTS(Real, f)                                                                           \
  HEDDLE_HOT long lrint##f(Real x) { return nearestLong(x); }                                           \
  HEDDLE_HOT long long llrint##f(Real x) { return nearestLong(x); }                                     \
  HEDDLE_HOT long lround##f(Real x) { return nearestLong(roundHalfAway(x)); }                           \
  HEDDLE_HOT long long llround##f(Real x) { return nearestLong(roundHalfAway(x)); }                     \
  HEDDLE_HOT int ilogb##f(Real x) { return integerExponent(x); }                                        \
  HEDDLE_HOT Real frexp##f(Real x, int* exponent) { return fractionOf(x, exponent); }                   \
  HEDDLE_HOT Real modf##f(Real x, Real* whole) { return wholeAndFraction(x, whole); }                   \
  HEDDLE_HOT Real ldexp##f(Real x, int exponent) { return scale(x, exponent); }                         \
  HEDDLE_HOT Real scalbn##f(Real x, int exponent) { return scale(x, exponent); }                        \
  HEDDLE_HOT Real scalbln##f(Real x, long exponent) { return scale(x, exponent); }                      \
  HEDDLE_HOT Real copysign##f(Real x, Real y) { return withSign(x, y); }                                \
  HEDDLE_HOT Real nextafter##f(Real x, Real y) { return neighbour(x, y); }                              \
  HEDDLE_HOT Real fdim##f(Real x, Real y) { return x <= y ? 0 : x - y; }                                \
  HEDDLE_HOT Real fmin##f(Real x, Real y) { return __builtin_elementwise_min(x, y); }                   \
  HEDDLE_HOT Real fmax##f(Real x, Real y) { return __builtin_elementwise_max(x, y); }                   \
  HEDDLE_HOT Real fma##f(Real x, Real y, Real z) { return fused(x, y, z); }                             \
  HEDDLE_HOT Real nan##f(const char*) { return kNan<Real>; }                                            \
  extern "C" Real fmod##f(Real x, Real y) { return truncatedRemainder(x, y); }                          \
  extern "C" Real remquo##f(Real x, Real y, int* quotient) { return nearestRemainder(x, y, quotient); } \
  extern "C" Real remainder##f(Real x, Real y) {                                                        \
    int quotient = 0;                                                                                   \
    return nearestRemainder(x, y, &quotient);                                                           \
  }
HEDDLE_PARTS(float, f)
HEDDLE_PARTS(double, )

}  // namespace heddle::math
