// The error function's family, and the normal distribution.
#include "toolchain/math/exponential.h"
#include "toolchain/math/exports.h"

namespace heddle::math {
namespace {

constexpr double kHalfRootPi = 0.886226925452758;
constexpr double kRoot2 = 1.4142135623730951;

/// exp(x^2) erfc(x), for x >= 0.
template <class Real>
HEDDLE_INLINE Real scaledTail(Real x) {
  const Real bounded = x > Real{0x1p60} ? Real{0x1p60} : x;
  const Real inverse = reciprocal(bounded + 3);
  const Real rough = (bounded - 3) * inverse;
  const Real ratio = fused(fused(-rough, bounded, fused(rough + 1, Real{-3}, bounded)), inverse, rough);
  return fused(fitErfcx(ratio), Real{0.5}, Real{0.5}) / (x + Real{0.5});
}

template <class Real>
HEDDLE_INLINE Real complementary(Real x) {
  const Real tail = scaledTail(magnitude(x)) * expOfPair(exactProduct(x, -x));
  return x < 0 ? 2 - tail : tail;
}

template <class Real>
HEDDLE_INLINE Real scaledComplementary(Real x) {
  const Real tail = scaledTail(magnitude(x));
  return x < 0 ? 2 * expOfPair(exactProduct(x, x)) - tail : tail;
}

template <class Real>
HEDDLE_INLINE Real normalDistribution(Real x) {
  const Real tail = scaledTail(magnitude(x) * static_cast<Real>(kRoot2 / 2)) / 2 * expOfPair(exactProduct(x, -x / 2));
  return x > 0 ? 1 - tail : tail;
}

/// Halley's method for erf(root) = x, with |x| <= 1/2.
double centralInverse(double x) {
  double root = x * horner(x * x, 0.1576, 0.2294, kHalfRootPi);
#pragma clang loop unroll(disable)
  for (int step = 0; step < 2; ++step) {
    const double newton = (erf(root) - x) * kHalfRootPi * exp(root * root);
    root -= newton / fused(root, newton, 1.0);
  }
  return withSign(root, x);
}

/// Halley's method for log(erfc(root)) = log(x), with x <= 1/2. That function is close to a parabola.
double tailInverse(double x) {
  if (x == 0) return kInfinity<double>;
  const double target = log(x);
  double root = sqrt(-target - log(1 - target * 2.5) / 2);
#pragma clang loop unroll(disable)
  for (int step = 0; step < 3; ++step) {
    const double scaled = scaledTail(root);
    const double slope = 1 / (kHalfRootPi * scaled);
    const double newton = (fused(-root, root, -target) + log(scaled)) / slope;
    root += newton / fused(newton, slope / 2 - root, 1.0);
  }
  return root;
}

}  // namespace

HEDDLE_HOT float erff(float x) {
  const float size = magnitude(x);
  const float near = fused(fitErf(x * x), size, size);
  const float far = 1 - __nvvm_ex2_approx_ftz_f(fitErfTail((size > 4 ? 4 : size) - 1));
  return givenSign(size < 1 ? near : far, x);
}

HEDDLE_BOTH(erfc, complementary)
HEDDLE_BOTH(erfcx, scaledComplementary)
HEDDLE_BOTH(normcdf, normalDistribution)

extern "C" double erfinv(double x) {
  return magnitude(x) <= 0.5 ? centralInverse(x) : withSign(tailInverse(1 - magnitude(x)), x);
}
extern "C" double erfcinv(double x) { return x < 0.5 ? tailInverse(x) : erfinv(1 - x); }
extern "C" double normcdfinv(double x) { return 0 - kRoot2 * erfcinv(2 * x); }
HEDDLE_THROUGH_DOUBLE(erfinv)
HEDDLE_THROUGH_DOUBLE(erfcinv)
HEDDLE_THROUGH_DOUBLE(normcdfinv)

}  // namespace heddle::math
