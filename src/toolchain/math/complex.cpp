// What clang calls for the product and the quotient of _Complex numbers, and so for those of std::complex.
#include "toolchain/math/real.h"

namespace heddle::math {
namespace {

/// Smith's method, which divides by the larger part first so that nothing overflows early.
template <class Complex, class Real>
Complex divide(Real a, Real b, Real c, Real d) {
  if (c == 0 && d == 0) return Complex{a / c, b / c};
  if (magnitude(c) < magnitude(d)) {
    const Real ratio = c / d;
    const Real divisor = fused(c, ratio, d);
    return Complex{fused(a, ratio, b) / divisor, fused(b, ratio, -a) / divisor};
  }
  const Real ratio = d / c;
  const Real divisor = fused(d, ratio, c);
  return Complex{fused(b, ratio, a) / divisor, fused(-a, ratio, b) / divisor};
}

}  // namespace

HEDDLE_HOT _Complex float __mulsc3(float a, float b, float c, float d) { return {a * c - b * d, a * d + b * c}; }
HEDDLE_HOT _Complex double __muldc3(double a, double b, double c, double d) { return {a * c - b * d, a * d + b * c}; }
HEDDLE_HOT _Complex float __divsc3(float a, float b, float c, float d) { return divide<_Complex float>(a, b, c, d); }
HEDDLE_HOT _Complex double __divdc3(double a, double b, double c, double d) {
  return divide<_Complex double>(a, b, c, d);
}

}  // namespace heddle::math
