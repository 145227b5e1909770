// Bessel functions. Small arguments take the power series in pairs, which absorb its cancellation; large ones take
// Hankel's expansion; higher orders take the recurrence in its stable direction.
#include "toolchain/math/exponential.h"
#include "toolchain/math/exports.h"

namespace heddle::math {
namespace {

using Wide = Pair<double>;

constexpr double kSeriesLimit = 20;
constexpr double kInverseRootPi = 0.5641895835477563;

enum class Kind : unsigned char { Ordinary, Modified };

struct Series {
  Wide sum;       ///< J or I.
  Wide weighted;  ///< Each term times the sum of the harmonic numbers of k and k + order.
};

Series powerSeries(Kind kind, int order, double x) {
  const Wide step = exactProduct(x / 2, kind == Kind::Modified ? x / 2 : -x / 2);
  Wide term{order == 0 ? 1 : x / 2};
  Wide harmonic{static_cast<double>(order)};
  Series series{term, term * harmonic};
  for (int k = 1; magnitude(term.high) > 0x1p-75 * magnitude(series.sum.high); ++k) {
    const auto divisor = static_cast<double>(k * (k + order));
    term = term * step / divisor;
    harmonic = harmonic + Wide{2.0 * k + order} / divisor;
    series = {series.sum + term, series.weighted + term * harmonic};
  }
  return series;
}

/// The sums of the even and of the odd terms of the expansion for large x.
struct Expansion {
  double even = 0;
  double odd = 0;
};

Expansion expand(Kind kind, int order, double x) {
  Expansion sums;
  double term = 1;
  for (int k = 1; k < 2 * kSeriesLimit && magnitude(term) > 0x1p-60; ++k) {
    term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8.0 * k) / x;
    if (kind == Kind::Modified || k % 2 == 0) term = -term;
    (k % 2 == 0 ? sums.even : sums.odd) += term;
  }
  return {sums.even + 1, sums.odd};
}

struct Waves {
  double first;
  double second;
};

Waves farWaves(int order, double x) {
  if (x == kInfinity<double>) return {0, 0};
  double sine = 0;
  double cosine = 0;
  sincos(x, &sine, &cosine);
  const double along = order == 0 ? sine + cosine : sine - cosine;
  const double across = order == 0 ? sine - cosine : -sine - cosine;
  const auto [even, odd] = expand(Kind::Ordinary, order, x);
  const double amplitude = kInverseRootPi / sqrt(x);
  return {amplitude * (even * along - odd * across), amplitude * (even * across + odd * along)};
}

double firstKind(int order, double x) {
  const double size = magnitude(x);
  const double value =
      size < kSeriesLimit ? powerSeries(Kind::Ordinary, order, size).sum.high : farWaves(order, size).first;
  return order == 1 && toBits(x) < 0 ? -value : value;
}

double secondKind(int order, double x) {
  constexpr Wide kEulerLessLn2{-0.11593151565841245, -3.7780767526472776e-19};
  constexpr Wide kTwoOverPi{0.6366197723675814, -3.935735335036497e-17};
  if (!(x > 0)) return x == 0 ? -kInfinity<double> : kNan<double>;
  if (x >= kSeriesLimit) return farWaves(order, x).second;
  if (order == 1 && x < 0x1p-60) return -kTwoOverPi.high / x;
  const Series series = powerSeries(Kind::Ordinary, order, x);
  Wide sum = (logAsPair(x) + kEulerLessLn2) * series.sum + series.weighted * -0.5;
  if (order == 1) sum = sum + Wide{-1} / x;
  return (sum * kTwoOverPi).high;
}

double modified(int order, double x) {
  const double size = magnitude(x);
  double value = size;
  if (size < kSeriesLimit) {
    value = powerSeries(Kind::Modified, order, size).sum.high;
  } else if (isFinite(size)) {
    const auto [even, odd] = expand(Kind::Modified, order, size);
    const double half = exp(size / 2);
    value = (even + odd) * kInverseRootPi / (2 * sqrt(size / 2)) * half * half;
  }
  return order == 1 ? withSign(value, x) : value;
}

double recurUpward(int order, double x, double below, double value) {
  for (int k = 1; k < order && isFinite(value); ++k) {
    const double above = fused(2.0 * k / x, value, -below);
    below = value;
    value = above;
  }
  return order == 0 ? below : value;
}

/// Miller's method, on the ratios of neighbouring orders, which cannot overflow.
double recurDownward(int order, double x) {
  double ratio = 0;
  double product = 1;
  for (long k = order + 20L + static_cast<long>(sqrt(60.0 * order)); k > 1; --k) {
    ratio = x / fused(-x, ratio, 2.0 * static_cast<double>(k));
    if (k <= order) product *= ratio;
  }
  const double zeroth = j0(x);
  const double first = j1(x);
  return product * (magnitude(first) > magnitude(zeroth) ? first : zeroth * x / fused(-x, ratio, 2.0));
}

}  // namespace

extern "C" double j0(double x) { return firstKind(0, x); }
extern "C" double j1(double x) { return firstKind(1, x); }
extern "C" double y0(double x) { return secondKind(0, x); }
extern "C" double y1(double x) { return secondKind(1, x); }
extern "C" double cyl_bessel_i0(double x) { return modified(0, x); }
extern "C" double cyl_bessel_i1(double x) { return modified(1, x); }

extern "C" double jn(int order, double x) {
  if (order < 0) return kNan<double>;
  return order < 2 || magnitude(x) > order ? recurUpward(order, x, j0(x), j1(x)) : recurDownward(order, x);
}
extern "C" double yn(int order, double x) { return order < 0 ? kNan<double> : recurUpward(order, x, y0(x), y1(x)); }

HEDDLE_THROUGH_DOUBLE(j0)
HEDDLE_THROUGH_DOUBLE(j1)
HEDDLE_THROUGH_DOUBLE(y0)
HEDDLE_THROUGH_DOUBLE(y1)
HEDDLE_THROUGH_DOUBLE(cyl_bessel_i0)
HEDDLE_THROUGH_DOUBLE(cyl_bessel_i1)
extern "C" float jnf(int order, float x) { return static_cast<float>(jn(order, x)); }
extern "C" float ynf(int order, float x) { return static_cast<float>(yn(order, x)); }

}  // namespace heddle::math
