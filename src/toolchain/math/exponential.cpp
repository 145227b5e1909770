// Exponentials, logarithms, powers and hyperbolic functions. None has a table, and only the exponentials of a double
// have a branch, for results near the ends of the range.
#include "toolchain/math/exponential.h"

#include "toolchain/math/exports.h"

namespace heddle::math {
namespace {

/// exp(rest) * 2^exponent, for the argument x.
/// While |x| is below `normal`, the result is a normal number, and the power of two goes straight into its bits.
HEDDLE_INLINE double expOfDouble(double rest, int exponent, double x, double normal) {
  const double near = fused(fused(fitExp(rest), rest, 1.0), rest, 1.0);
  if (magnitude(x) < normal) [[likely]]
    return fromBits<double>(toBits(near) + (static_cast<long>(exponent) << kFractionBits<double>));
  if (magnitude(x) < 1.5 * normal) return timesPowerOfTwo(near, exponent);
  return x < 0 ? 0 : x + kInfinity<double>;
}

template <class Real>
HEDDLE_INLINE Real decimalExp(Real x) {
  return expOfPair(kLn10<Real> * x);
}

/// `result` if x is positive and finite, and otherwise what every logarithm gives.
template <class Real>
HEDDLE_INLINE Real withLogLimits(Real x, Real result) {
  using Unsigned = __make_unsigned(Bits<Real>);
  // The sum is a NaN for a negative number.
  const bool isFiniteAndUnsigned = static_cast<Unsigned>(toBits(x)) < static_cast<Unsigned>(toBits(kInfinity<Real>));
  result = isFiniteAndUnsigned ? result : fused(x, kInfinity<Real>, kInfinity<Real>);
  return x == 0 ? -kInfinity<Real> : result;
}

template <class Real>
HEDDLE_INLINE Real naturalLog(Real x) {
  const auto [fraction, exponent, octaves, scaled] = split(x, Real{2} / 3);
  const Real above = fraction - 1;
  return withLogLimits(scaled, fused(octaves, kLn2<Real>.high, fused(fitLog(above) * above, above, above)));
}

/// The logarithm to the base in which e has the logarithm `ofE`, and 2 has `ofTwo`.
template <class Real>
HEDDLE_INLINE Real logInBase(Real x, Pair<Real> ofE, Pair<Real> ofTwo) {
  const auto [fraction, exponent, octaves, scaled] = split(x, Real{2} / 3);
  const Real above = fraction - 1;
  const Real small = fused(fused(fitLog(above) * above, ofE.high, ofE.low), above, octaves * ofTwo.low);
  return withLogLimits(scaled, fused(octaves, ofTwo.high, fused(above, ofE.high, small)));
}

template <class Real>
HEDDLE_INLINE Real binaryLog(Real x) {
  return logInBase(x, kLog2E<Real>, Pair<Real>{1});
}

template <class Real>
HEDDLE_INLINE Real decimalLog(Real x) {
  return logInBase(x, kLog10E<Real>, constant<Real>(0.3010299956639812, -2.8037281277851704e-18));
}

/// x^y from |x|^y. What depends on y alone leaves a loop in which only x changes.
template <class Real>
HEDDLE_INLINE Real withPowerLimits(Real x, Real y, Real result) {
  const bool whole = nearestInteger(y) == y;
  const bool odd = whole && nearestInteger(y / 2) != y / 2;
  result = (whole ? magnitude(x) : x) == 1 || y == 0 ? 1 : result;
  result = fromBits<Real>(toBits(result) | (toBits(x) & toBits(odd ? Real{-0.0} : Real{0})));
  result = x < (whole ? -kInfinity<Real> : 0) && x != -kInfinity<Real> ? kNan<Real> : result;
  // These are exact, and for pow(x, 2) all the rest folds away.
  return y == 1 || y == 2 ? x * (y == 2 ? x : 1) : result;
}

/// log2 of a positive finite float, with about six bits to spare: log(m) = 2 atanh((m - 1) / (m + 1)).
HEDDLE_INLINE Pair<float> binaryLogAsPair(Split<float> x) {
  constexpr Pair<float> kFactor = {2 * kLog2E<float>.high, 2 * kLog2E<float>.low};
  const float above = x.fraction - 1;
  const float inverse = reciprocal(x.fraction + 1);
  const float ratio = rounded(above, inverse);
  const float ratioError = inverse * fused(ratio, -above, fused(ratio, -2.0F, above));
  const float tail = rounded(fitLog2Tail(ratio * ratio), ratio * ratio);

  const float octaves = x.octaves;
  const float high = fused(ratio, kFactor.high, octaves);
  float low = fused(ratio, kFactor.low, fused(ratio, kFactor.high, octaves - high));
  low = fused(ratioError, fused(tail, 3.0F, kFactor.high), low);
  return orderedSum(high, fused(tail, ratio, low));
}

template <class Real>
HEDDLE_INLINE Real halfExp(Real x) {
  const auto [rest, multiple] = reduceForExp(x);
  return scaledExp(rest, multiple - 1);
}

template <class Real>
HEDDLE_INLINE Real hyperbolicSine(Real x) {
  const Real half = halfExp(magnitude(x));
  return withSign(x * x < 1 ? fused(fitSinh(x * x) * (x * x), x, x) : fused(reciprocal(half), Real{-0.25}, half), x);
}

template <class Real>
HEDDLE_INLINE Real hyperbolicCosine(Real x) {
  const Real half = halfExp(magnitude(x));
  return fused(reciprocal(half), Real{0.25}, half);
}

}  // namespace

HEDDLE_BOTH(sinh, hyperbolicSine)
HEDDLE_BOTH(cosh, hyperbolicCosine)
HEDDLE_BOTH(exp10, decimalExp)
HEDDLE_BOTH(log, naturalLog)
HEDDLE_BOTH(log2, binaryLog)
HEDDLE_BOTH(log10, decimalLog)

HEDDLE_HOT double exp(double x) {
  const Whole<double> multiple = roundProduct(x, kLog2E<double>.high);
  const double rest = fused(multiple.real, -kLn2<double>.low, fused(multiple.real, -kLn2<double>.high, x));
  return expOfDouble(rest, multiple.integer, x, 704);
}
HEDDLE_HOT double exp2(double x) {
  const Whole<double> whole = roundProduct(x, 1.0);
  return expOfDouble((x - whole.real) * kLn2<double>.high, whole.integer, x, 1020);
}
HEDDLE_HOT float exp2f(float x) { return __nvvm_ex2_approx_f(x); }

/// 2^whole * 2^rest. Only the first factor is kept in range, so overflow, underflow and a NaN come through the second.
HEDDLE_HOT float expf(float x) {
  constexpr float kShift = 0x1.8p23F + Format<float>::kBias;  // Leaves the biased exponent in the low bits of a sum.
  constexpr float kLeast = -126, kRange = 253;
  // A GPU clamps to [0, 1] for free.
  const float part = __nvvm_saturate_f(fused(x, kLog2E<float>.high / kRange, -kLeast / kRange));
  const float shifted = fused(part, kRange, kShift + kLeast);
  const float rest = fused(x, kLog2E<float>.low, fused(x, kLog2E<float>.high, kShift - shifted));
  const auto whole = fromBits<float>(static_cast<int>(static_cast<unsigned>(toBits(shifted)) << kFractionBits<float>));
  return __nvvm_ex2_approx_ftz_f(rest) * whole;
}

HEDDLE_HOT float powf(float x, float y) {
  const Split<float> base = split(magnitude(x), 0.70710678F);
  Pair<float> logarithm = binaryLogAsPair(base);
  logarithm.high = withLogLimits(base.scaled, logarithm.high);
  const Pair<float> exponent = logarithm * y;
  const Whole<float> whole = roundProduct(exponent.high, 1.0F);
  const float rest = (exponent.high - whole.real) + exponent.low;
  const float result = timesPowerOfTwo(fused(fitExp2(rest), rest, 1.0F), whole.integer);
  const float limit = exponent.high < 0 ? 0 : kInfinity<float>;
  return withPowerLimits(x, y, magnitude(exponent.high) > 160 ? limit : result);
}

HEDDLE_HOT double pow(double x, double y) {
  Pair<double> logarithm = logAsPair(magnitude(x));
  logarithm.high = withLogLimits(magnitude(x), logarithm.high);
  return withPowerLimits(x, y, expOfPair(logarithm * y));
}

HEDDLE_HOT float tanhf(float x) {
  const float square = x * x;
  const float near = fused(fitTanh(square) * square, x, x);
  const float grown = __nvvm_ex2_approx_ftz_f(magnitude(x) * (2 * kLog2E<float>.high));
  return givenSign(square < 0.42F ? near : fused(reciprocal(grown + 1), -2.0F, 1.0F), x);
}

}  // namespace heddle::math
