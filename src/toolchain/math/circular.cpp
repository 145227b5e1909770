// The circular functions and their inverses. The only branch leads to the reduction of huge arguments.
#include "toolchain/math/exports.h"
#include "toolchain/math/polynomials.h"

namespace heddle::math {
namespace {

/// An angle as quadrant * pi/2 + rest, with the rest from -pi/4 to pi/4.
template <class Real>
struct Angle {
  Real rest;
  int quadrant;
};

template <class Real>
struct SineAndCosine {
  Real sine;
  Real cosine;
};

using Word = unsigned long;

/// 2/pi in binary. The point comes after the first word.
constexpr Word kTwoOverPi[] = {0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041,
                               0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E,
                               0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4, 0x9C845F8BBDF9283B,
                               0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
                               0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};

HEDDLE_INLINE Word twoOverPiFrom(int bit) {
  const int shift = bit & 63;
  return kTwoOverPi[bit >> 6] << shift | kTwoOverPi[(bit >> 6) + 1] >> 1 >> (63 - shift);
}

/// Payne and Hanek's method: of x * 2/pi, only two bits before the point and 126 after it are computed.
__attribute__((noinline, cold, const)) Angle<double> reduceHuge(double x) {
  if (!isFinite(x)) return {kNan<double>, 0};
  const Word bits = toBits(magnitude(x));
  const Word significand = (bits & ((Word{1} << 52) - 1)) | Word{1} << 52;
  const int first = static_cast<int>(bits >> 52) - 1075 + 62;
  const Word middle = twoOverPiFrom(first + 64);
  const Word carried = __nvvm_mulhi_ull(significand, twoOverPiFrom(first + 128));
  const Word low = significand * middle + carried;
  const Word high =
      significand * twoOverPiFrom(first) + __nvvm_mulhi_ull(significand, middle) + (low < carried ? 1 : 0);

  const auto quadrant = static_cast<int>((high + (Word{1} << 61)) >> 62);
  const auto fraction = static_cast<long>(high << 2);
  const Pair<double> turns = Pair<double>{static_cast<double>(fraction >> 32) * 0x1p-32} +
                             Pair<double>{static_cast<double>(fraction & 0xFFFFFFFF) * 0x1p-64} +
                             Pair<double>{static_cast<double>(low) * 0x1p-126};
  const double rest = collapse(turns * kHalfPi<double>);
  return x < 0 ? Angle<double>{-rest, -quadrant} : Angle<double>{rest, quadrant};
}

/// Cody and Waite's method, which subtracts pi/2 in three parts. It is accurate up to kReducible. All parts are
/// positive, so that a zero keeps its sign.
template <class Real>
HEDDLE_INLINE Angle<Real> reduceInParts(Real x) {
  const Whole<Real> quadrant = roundProduct(x, 1 / kHalfPi<Real>.high);
  Real rest = fused(quadrant.real, -byType<Real>(0x1.921fb4p+0F, 0x1.921fb54442d18p+0), x);
  rest = fused(quadrant.real, -byType<Real>(0x1.4442dp-24F, 0x1.1a62633145c06p-54), rest);
  rest = fused(quadrant.real, -byType<Real>(0x1.846988p-48F, 0x1.c1cd129024e08p-107), rest);
  return {rest, quadrant.integer};
}

template <class Real>
constexpr Real kReducible = byType<Real>(0x1p16F, 0x1p30);

/// For a float beyond its own limit. Programs often take the sine of an index, and that should stay quick.
__attribute__((noinline, cold, const)) Angle<double> reduceLarge(double x) {
  return magnitude(x) > kReducible<double> ? reduceHuge(x) : reduceInParts(x);
}

template <class Real>
HEDDLE_INLINE Angle<Real> reduce(Real x) {
  Angle<Real> angle = reduceInParts(x);
  if (magnitude(x) > kReducible<Real>) [[unlikely]] {
    const Angle<double> huge = sizeof(Real) == sizeof(float) ? reduceLarge(x) : reduceHuge(x);
    angle = {static_cast<Real>(huge.rest), huge.quadrant};
  }
  return angle;
}

template <class Real>
HEDDLE_INLINE Real negatedIf(int secondBit, Real x) {
  return fromBits<Real>(toBits(x) ^ static_cast<Bits<Real>>(secondBit & 2) << (8 * sizeof(Real) - 2));
}

template <class Real>
HEDDLE_INLINE SineAndCosine<Real> rotate(SineAndCosine<Real> near, int quadrant) {
  const bool swaps = (quadrant & 1) != 0;
  return {negatedIf(quadrant, swaps ? near.cosine : near.sine),
          negatedIf(quadrant + 1, swaps ? near.sine : near.cosine)};
}

template <class Real>
HEDDLE_INLINE SineAndCosine<Real> ofRadians(Real x) {
  const auto [rest, quadrant] = reduce(x);
  const Real square = rest * rest;
  // Adding zero makes the correction to sin(-0) a negative zero too.
  const Real sine = fused(fused(fitSin(square), square, Real{0}), rest, rest);
  return rotate<Real>({sine, fused(fitCos(square), square, Real{1})}, quadrant);
}

template <class Real>
HEDDLE_INLINE SineAndCosine<Real> ofHalfTurns(Real x) {
  const Real turn = fused(nearestInteger(x / 2), Real{-2}, x);
  const Whole<Real> quadrant = roundProduct(turn, Real{2});
  const auto [high, low] = kPi<Real> * fused(quadrant.real, Real{-0.5}, turn);
  const Real square = high * high;
  const Real sine = high + fused(fitSin(square) * square, high, low);
  const Real cosine = 1 + fused(fitCos(square), square, -high * low);
  const SineAndCosine<Real> both = rotate<Real>({sine, cosine}, quadrant.integer);
  return {both.sine == 0 ? withSign(Real{0}, x) : both.sine, both.cosine == 0 ? 0 : both.cosine};
}

template <class Real>
HEDDLE_INLINE void store(SineAndCosine<Real> both, Real* sine, Real* cosine) {
  *sine = both.sine;
  *cosine = both.cosine;
}

template <class Real>
HEDDLE_INLINE Real sine(Real x) {
  return ofRadians(x).sine;
}
template <class Real>
HEDDLE_INLINE Real cosine(Real x) {
  return ofRadians(x).cosine;
}
template <class Real>
HEDDLE_INLINE Real halfTurnSine(Real x) {
  return ofHalfTurns(x).sine;
}
template <class Real>
HEDDLE_INLINE Real halfTurnCosine(Real x) {
  return ofHalfTurns(x).cosine;
}

/// pi/2 - x, for x up to about 1.
HEDDLE_INLINE float complement(float x) { return kHalfPi<float>.high + (kHalfPi<float>.low - x); }

HEDDLE_INLINE float atanToOne(float x) { return fused(fitAtan(x * x) * (x * x), x, x); }

/// Above this, asin(x) = pi/2 - 2 asin(sqrt((1 - x) / 2)).
constexpr float kAsinFold = 0.57F;

HEDDLE_INLINE float foldedAsin(float size) {
  const float square = size > kAsinFold ? fused(size, -0.5F, 0.5F) : size * size;
  const float x = size > kAsinFold ? __nvvm_sqrt_rn_f(square) : size;
  return fused(fitAsin(square) * square, x, x);
}

}  // namespace

HEDDLE_BOTH(sin, sine)
HEDDLE_BOTH(cos, cosine)
HEDDLE_BOTH(sinpi, halfTurnSine)
HEDDLE_BOTH(cospi, halfTurnCosine)

HEDDLE_HOT void sincosf(float x, float* sine, float* cosine) { store(ofRadians(x), sine, cosine); }
HEDDLE_HOT void sincos(double x, double* sine, double* cosine) { store(ofRadians(x), sine, cosine); }
HEDDLE_HOT void sincospif(float x, float* sine, float* cosine) { store(ofHalfTurns(x), sine, cosine); }
HEDDLE_HOT void sincospi(double x, double* sine, double* cosine) { store(ofHalfTurns(x), sine, cosine); }

HEDDLE_HOT float tanf(float x) {
  const SineAndCosine<float> both = ofRadians(x);
  return divided(both.sine, both.cosine);
}

/// The quotient of a rounded sine and cosine would miss the bound, so both stay pairs.
extern "C" double tan(double x) {
  const auto [rest, quadrant] = reduce(x);
  const double square = rest * rest;
  const Pair<double> sine = orderedSum(rest, fitSin(square) * square * rest);
  const Pair<double> cosine = orderedSum(1.0, rounded(fitCos(square), square));
  const bool swaps = (quadrant & 1) != 0;
  const Pair<double> above = swaps ? cosine : sine;
  const Pair<double> below = swaps ? sine : cosine;
  const double inverse = 1 / below.high;
  const double rough = above.high * inverse;
  const double ratio =
      fused(fused(-rough, below.high, above.high) + fused(-rough, below.low, above.low), inverse, rough);
  return x == 0 ? x : (swaps ? -ratio : ratio);
}

HEDDLE_HOT float atanf(float x) {
  const float size = magnitude(x);
  const float angle = atanToOne(size > 1 ? reciprocal(size) : size);
  return withSign(size > 1 ? complement(angle) : angle, x);
}

HEDDLE_HOT float atan2f(float y, float x) {
  const float across = magnitude(x);
  const float up = magnitude(y);
  const bool steep = up > across;
  const float slope = divided(steep ? across : up, steep ? up : across);
  float angle = atanToOne(up == across ? (up == 0 ? 0.0F : 1.0F) : slope);
  angle = steep ? complement(angle) : angle;
  return withSign(toBits(x) < 0 ? kPi<float>.high + (kPi<float>.low - angle) : angle, y);
}

HEDDLE_HOT float asinf(float x) {
  const float angle = foldedAsin(magnitude(x));
  return withSign(magnitude(x) > kAsinFold ? fused(angle, -2.0F, kHalfPi<float>.high) + kHalfPi<float>.low : angle, x);
}

HEDDLE_HOT float acosf(float x) {
  const float angle = withSign(foldedAsin(magnitude(x)), x);
  const float folded = x < 0 ? kPi<float>.high + fused(angle, 2.0F, kPi<float>.low) : 2 * angle;
  return magnitude(x) > kAsinFold ? folded : complement(angle);
}

}  // namespace heddle::math
