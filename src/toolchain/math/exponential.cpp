// Exponentials, logarithms, powers and hyperbolic functions. None has a branch or a table.
#include "toolchain/math/exponential.h"

#include "toolchain/math/exports.h"

namespace heddle::math {
namespace {

template <class Real>
HEDDLE_INLINE Real naturalExp(Real x) {
  const auto [rest, multiple] = reduceForExp(x);
  return scaledExp(rest, multiple);
}

template <class Real>
HEDDLE_INLINE Real binaryExp(Real x) {
  x = clamp(x, -kExpLimit<Real> * Real{1.5}, kExpLimit<Real> * Real{1.5});
  const Whole<Real> whole = roundProduct(x, Real{1});
  return scaledExp((x - whole.real) * kLn2<Real>.high, whole.integer);
}

template <class Real>
HEDDLE_INLINE Real decimalExp(Real x) {
  return expOfPair(kLn10<Real> * x);
}

/// `result` if x is positive and finite, and otherwise what every logarithm gives.
template <class Real>
HEDDLE_INLINE Real withLogLimits(Real x, Real result) {
  const Real limit = x == 0 ? -kInfinity<Real> : (x < 0 ? kNan<Real> : x);
  return isPositiveAndFinite(x) ? result : limit;
}

template <class Real>
HEDDLE_INLINE Real naturalLog(Real x) {
  const auto [fraction, exponent, scaled] = split(x, Real{2} / 3);
  const Real above = fraction - 1;
  return withLogLimits(scaled,
                       fused(static_cast<Real>(exponent), kLn2<Real>.high, fused(fitLog(above) * above, above, above)));
}

/// The logarithm to the base in which e has the logarithm `ofE`, and 2 has `ofTwo`.
template <class Real>
HEDDLE_INLINE Real logInBase(Real x, Pair<Real> ofE, Pair<Real> ofTwo) {
  const auto [fraction, exponent, scaled] = split(x, Real{2} / 3);
  const Real above = fraction - 1;
  const auto octaves = static_cast<Real>(exponent);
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

template <class Real>
HEDDLE_INLINE Real power(Real x, Real y) {
  const Real base = magnitude(x);
  Pair<Real> logarithm = logAsPair(base);
  logarithm.high = withLogLimits(split(base, Real{1}).scaled, logarithm.high);
  Real result = expOfPair(logarithm * y);

  const bool whole = nearestInteger(y) == y;
  const bool odd = whole && nearestInteger(y / 2) != y / 2;
  result = base == 1 && whole ? 1 : result;
  result = y == 1 ? base : result;
  result = odd ? withSign(result, x) : result;
  result = isPositiveAndFinite(-x) && !whole ? kNan<Real> : result;
  result = x == 1 || y == 0 ? 1 : result;
  return y == 2 ? x * x : result;  // For pow(x, 2), all the rest folds away.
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

HEDDLE_HOT double exp(double x) { return naturalExp(x); }
HEDDLE_HOT double exp2(double x) { return binaryExp(x); }
HEDDLE_HOT float exp2f(float x) { return __nvvm_ex2_approx_f(x); }

/// 2^whole * 2^rest. Only the first factor is kept in range, so overflow, underflow and a NaN come through the second.
HEDDLE_HOT float expf(float x) {
  constexpr float kShift = 0x1.8p23F + Format<float>::kBias;  // Leaves the biased exponent in the low bits of a sum.
  const float shifted =
      fused(__builtin_elementwise_min(__builtin_elementwise_max(x, -87.3F), 88.0F), kLog2E<float>.high, kShift);
  const float rest = fused(x, kLog2E<float>.low, fused(x, kLog2E<float>.high, kShift - shifted));
  const auto whole = fromBits<float>(static_cast<int>(static_cast<unsigned>(toBits(shifted)) << kFractionBits<float>));
  return rounded(__nvvm_ex2_approx_ftz_f(rest), whole);
}

HEDDLE_HOT float powf(float x, float y) { return power(x, y); }
HEDDLE_HOT double pow(double x, double y) { return power(x, y); }

HEDDLE_HOT float tanhf(float x) {
  const float square = x * x;
  const float near = fused(fitTanh(square) * square, x, x);
  const float grown = __nvvm_ex2_approx_ftz_f(magnitude(x) * (2 * kLog2E<float>.high));
  return withSign(square < 0.42F ? near : fused(reciprocal(grown + 1), -2.0F, 1.0F), x);
}

}  // namespace heddle::math
