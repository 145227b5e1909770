// Square roots, the reciprocal cube root, and the lengths of vectors.
#include "toolchain/math/exports.h"

namespace heddle::math {
namespace {

/// The length of a vector is root / scale. The scale keeps the squares in range.
struct Length {
  Pair<double> root;
  double scale = 1;
};

template <class Real>
HEDDLE_INLINE double largestOf(int count, const Real* values) {
  double largest = 0;
  for (int i = 0; i < count; ++i) largest = fmax(largest, magnitude(values[i]));
  return largest;
}

HEDDLE_INLINE Length measure(int count, const float* values) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum = fused<double>(values[i], values[i], sum);
  return {{isFinite(largestOf(count, values)) ? sqrt(sum) : kInfinity<double>}};
}

HEDDLE_INLINE Length measure(int count, const double* values) {
  const double largest = largestOf(count, values);
  if (!isFinite(largest)) return {{largest}};
  const double scale = largest > 0x1p300 ? 0x1p-600 : (largest < 0x1p-300 ? 0x1p600 : 1);
  Pair<double> sum{0};
  for (int i = 0; i < count; ++i) sum = sum + exactProduct(values[i] * scale, values[i] * scale);
  const double root = sqrt(sum.high);
  return {{root, root == 0 ? 0 : (fused(-root, root, sum.high) + sum.low) / (2 * root)}, scale};
}

template <class Real>
HEDDLE_INLINE Real length(int count, const Real* values) {
  const auto [root, scale] = measure(count, values);
  return static_cast<Real>(collapse(root) / scale);
}

template <class Real>
HEDDLE_INLINE Real inverseLength(int count, const Real* values) {
  const auto [root, scale] = measure(count, values);
  return static_cast<Real>(scale / collapse(root));
}

}  // namespace

HEDDLE_BOTH(sqrt, __builtin_elementwise_sqrt)
HEDDLE_HOT float rsqrtf(float x) { return __nvvm_rsqrt_approx_f(x); }
HEDDLE_HOT double rsqrt(double x) { return __nvvm_rsqrt_approx_d(x); }

extern "C" double rcbrt(double x) {
  const double guess = 1 / cbrt(x);
  if (x == 0 || !isFinite(x)) return guess;
  const Pair<double> one = exactProduct(guess, x) * guess * guess;
  return fused(guess, ((1 - one.high) - one.low) / 3, guess);
}
HEDDLE_THROUGH_DOUBLE(rcbrt)

#define HEDDLE_LENGTHS(Real, f, r, function)                                                    \
  extern "C" Real r##norm##f(int count, const Real* values) { return function(count, values); } \
  extern "C" Real r##hypot##f(Real x, Real y) {                                                 \
    const Real values[] = {x, y};                                                               \
    return function(2, values);                                                                 \
  }                                                                                             \
  extern "C" Real r##norm3d##f(Real x, Real y, Real z) {                                        \
    const Real values[] = {x, y, z};                                                            \
    return function(3, values);                                                                 \
  }                                                                                             \
  extern "C" Real r##norm4d##f(Real x, Real y, Real z, Real w) {                                \
    const Real values[] = {x, y, z, w};                                                         \
    return function(4, values);                                                                 \
  }
HEDDLE_LENGTHS(float, f, , length)
HEDDLE_LENGTHS(double, , , length)
HEDDLE_LENGTHS(float, f, r, inverseLength)
HEDDLE_LENGTHS(double, , r, inverseLength)

}  // namespace heddle::math
