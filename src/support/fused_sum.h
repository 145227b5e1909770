// One pass through the adder of an H100's tensor core.
#pragma once

#include <algorithm>
#include <span>

#include "support/narrow_floats.h"

namespace heddle {

struct FusedSum {
  static constexpr int kLeastOfHalf = -14, kLeastOfFloat = -126;

  /// The exponents of the factors' smallest normal numbers.
  int leastOfA, leastOfB;
  /// Whether the sum is a half, and not a float.
  bool isHalf;
  /// Each addend is cut off this many bits below the largest exponent, and a sum of floats to `width` bits.
  int kept = 25;
  int width = 24;

  /// A product is exact, and its exponent is the sum of its factors', even of subnormal ones.
  double operator()(std::span<const double> left, std::span<const double> right, double c) const {
    const auto exponentOf = [](double value, int least) { return std::max(std::ilogb(value), least); };
    double plain = c;
    for (size_t k = 0; k < left.size(); ++k) plain += left[k] * right[k];
    if (!std::isfinite(plain)) return plain;
    int top = c != 0 ? exponentOf(c, isHalf ? kLeastOfHalf : kLeastOfFloat) : -1000;
    for (size_t k = 0; k < left.size(); ++k) {
      if (left[k] * right[k] != 0) top = std::max(top, exponentOf(left[k], leastOfA) + exponentOf(right[k], leastOfB));
    }
    if (top == -1000) return 0;
    const double scale = std::ldexp(1, kept - top);
    double total = 0 + std::trunc(c * scale);
    for (size_t k = 0; k < left.size(); ++k) total += std::trunc(left[k] * right[k] * scale);
    total /= scale;
    if (total == 0) return 0;
    if (isHalf) return 0.0 + halfToFloat(toHalf(total));
    const double unit = std::ldexp(1, exponentOf(total, kLeastOfFloat) - (width - 1));
    return std::fabs(total) < 0x1p128 ? 0 + std::trunc(total / unit) * unit : total * INFINITY;
  }
};

}  // namespace heddle
