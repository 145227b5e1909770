// The gamma function. Its recurrence leads from the argument to within 1/2 of 1, and so makes factorials exact.
#include "toolchain/math/exports.h"
#include "toolchain/math/polynomials.h"

namespace heddle::math {

extern "C" double tgamma(double x) {
  constexpr double kScale = 0x1p-200;  // Keeps the product of up to 190 factors finite.
  const double whole = nearestInteger(x);
  if (x == 0) return 1 / x;
  if (x != x || (x < 0 && x == whole)) return kNan<double>;
  if (x > 172) return kInfinity<double>;
  if (x < -190) return withSign(0.0, sinpi(x));

  const double offset = x - whole;
  const double inverseNear = fused(fitGamma(offset), offset, 1.0);
  if (whole == 0) return 1 / inverseNear / x;

  // Upward, the factors are offset + 1 to x - 1. Downward, they are x to offset.
  Pair<double> product{kScale};
  const auto last = static_cast<int>(whole > 0 ? whole - 1 : 0);
  for (auto k = static_cast<int>(whole > 0 ? 1 : whole); k <= last; ++k) product = product * (offset + k);
  return whole > 0 ? collapse(product / inverseNear) / kScale : kScale / collapse(product * inverseNear);
}
HEDDLE_THROUGH_DOUBLE(tgamma)

}  // namespace heddle::math
