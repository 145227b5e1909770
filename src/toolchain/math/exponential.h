// The exponential and the logarithm with extra precision, for the functions that are built on them.
#pragma once

#include "toolchain/math/polynomials.h"
#include "toolchain/math/real.h"

namespace heddle::math {

/// Beyond this, exp overflows or gives zero.
template <class Real>
constexpr Real kExpLimit = byType<Real>(105, 750);

/// x * 2^exponent. Two factors let the result overflow and underflow gradually.
template <class Real>
HEDDLE_INLINE Real timesPowerOfTwo(Real x, int exponent) {
  const int half = exponent >> 1;
  return rounded(x * powerOfTwo<Real>(half), powerOfTwo<Real>(exponent - half));
}

/// exp(x) * 2^exponent, for |x| up to log(2) / 2.
template <class Real>
HEDDLE_INLINE Real scaledExp(Real x, int exponent) {
  return timesPowerOfTwo(fused(fused(fitExp(x), x, Real{1}), x, Real{1}), exponent);
}

/// x as multiple * log(2) + rest.
template <class Real>
struct ExpArgument {
  Real rest;
  int multiple;
};

template <class Real>
HEDDLE_INLINE ExpArgument<Real> reduceForExp(Real x) {
  x = clamp(x, -kExpLimit<Real>, kExpLimit<Real>);
  const Whole<Real> multiple = roundProduct(x, kLog2E<Real>.high);
  return {fused(multiple.real, -kLn2<Real>.low, fused(multiple.real, -kLn2<Real>.high, x)), multiple.integer};
}

template <class Real>
HEDDLE_INLINE Real expOfPair(Pair<Real> x) {
  const auto [rest, multiple] = reduceForExp(x.high);
  return scaledExp(magnitude(x.high) < kExpLimit<Real> ? rest + x.low : rest, multiple);
}

/// The logarithm of a positive finite number, with about ten bits to spare: log(m) = 2 atanh((m - 1) / (m + 1)).
template <class Real>
HEDDLE_INLINE Pair<Real> logAsPair(Real x) {
  constexpr Pair<Real> kThird = constant<Real>(0.3333333333333333, 1.850371707708594e-17);
  const auto [fraction, exponent, octaves, scaled] = split(x, static_cast<Real>(0.7071067811865476));
  const Real above = fraction - 1;
  const Real inverse = reciprocal(fraction + 1);
  const Real ratio = rounded(above, inverse);
  const Real ratioError = inverse * fused(ratio, -above, fused(ratio, Real{-2}, above));

  const Pair<Real> square = exactProduct(ratio, ratio);
  const Pair<Real> cube = square * ratio;
  const Real high = fused(cube.high, kThird.high, ratio);
  Real low = fused(cube.high, kThird.high, ratio - high);
  low = fused(ratioError, horner(square.high, Real{1}, Real{1}, Real{1}), fused(cube.low, kThird.high, low));
  low = fused(cube.high, fused(square.high, fitAtanh(square.high), kThird.low), low);

  const Pair<Real> whole = kLn2<Real> * octaves;
  const Pair<Real> sum = orderedSum(whole.high, 2 * high);
  return orderedSum(sum.high, fused(low, Real{2}, sum.low + whole.low));
}

}  // namespace heddle::math
