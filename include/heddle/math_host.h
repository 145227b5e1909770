// Host versions of the functions that CUDA adds to the C library. They work in long double, and are brief, not fast.
#pragma once

#include <math.h>

namespace __heddle {
namespace host {

constexpr long double kPi = 3.141592653589793238462643383279502884L;
constexpr long double kRootPi = 1.772453850905516027298167483341145183L;
constexpr long double kRoot2 = 1.414213562373095048801688724209698079L;

inline long double rsqrt(long double x) { return 1 / sqrtl(x); }
inline long double rcbrt(long double x) { return 1 / cbrtl(x); }

inline long double sinpi(long double x) {
  const long double turn = remainderl(x, 2);
  if (fabsl(turn) == 1) return copysignl(0, x);
  return sinl(kPi * (fabsl(turn) > 0.5L ? copysignl(1, turn) - turn : turn));
}
inline long double cospi(long double x) { return sinl(kPi * (0.5L - fabsl(remainderl(x, 2)))); }

inline long double erfcx(long double x) {
  if (!(x > 25)) return expl(x * x) * erfcl(x);
  long double fraction = x;  // Laplace's continued fraction.
  for (int k = 12; k > 0; --k) fraction = x + k / (2 * fraction);
  return 1 / (kRootPi * fraction);
}

inline long double erfinv(long double x);
inline long double erfcinv(long double x) {
  if (x > 1) return -erfcinv(2 - x);
  if (x >= 0.5L) return erfinv(1 - x);
  long double root = sqrtl(-logl(x));
  for (int step = 0; step < 8 && x > 0; ++step) root += logl(erfcl(root) / x) * erfcx(root) * kRootPi / 2;
  return root;
}
inline long double erfinv(long double x) {
  if (fabsl(x) > 0.5L) return copysignl(erfcinv(1 - fabsl(x)), x);
  long double root = x;
  for (int step = 0; step < 6; ++step) root -= (erfl(root) - x) * expl(root * root) * kRootPi / 2;
  return copysignl(root, x);
}

inline long double normcdf(long double x) { return erfcl(-x / kRoot2) / 2; }
inline long double normcdfinv(long double x) { return 0 - kRoot2 * erfcinv(2 * x); }

/// The power series of the modified Bessel function of order 0 or 1. Its terms all have one sign.
inline long double besselI(int order, long double x) {
  long double term = order == 0 ? 1 : x / 2;
  long double sum = term;
  for (int k = 1; fabsl(term) > fabsl(sum) * 1e-20L; ++k) sum += term *= x * x / (4.0L * k * (k + order));
  return x == x ? sum : x;
}
inline long double cyl_bessel_i0(long double x) { return besselI(0, x); }
inline long double cyl_bessel_i1(long double x) { return besselI(1, x); }

}  // namespace host
}  // namespace __heddle

#define __HEDDLE_HOST_MATH(name)                                                        \
  inline double name(double x) { return static_cast<double>(__heddle::host::name(x)); } \
  inline float name##f(float x) { return static_cast<float>(__heddle::host::name(x)); }
// C23 added three of them, which glibc has from 2.41 (sinpi, cospi) and 2.42 (rsqrt).
#if !defined(__GLIBC__) || __GLIBC_MINOR__ < 41
__HEDDLE_HOST_MATH(sinpi)
__HEDDLE_HOST_MATH(cospi)
#endif
#if !defined(__GLIBC__) || __GLIBC_MINOR__ < 42
__HEDDLE_HOST_MATH(rsqrt)
#endif
__HEDDLE_HOST_MATH(rcbrt)
__HEDDLE_HOST_MATH(erfcx)
__HEDDLE_HOST_MATH(erfinv)
__HEDDLE_HOST_MATH(erfcinv)
__HEDDLE_HOST_MATH(normcdf)
__HEDDLE_HOST_MATH(normcdfinv)
__HEDDLE_HOST_MATH(cyl_bessel_i0)
__HEDDLE_HOST_MATH(cyl_bessel_i1)
#undef __HEDDLE_HOST_MATH

inline void sincospi(double x, double* sine, double* cosine) {
  *sine = sinpi(x);
  *cosine = cospi(x);
}
inline void sincospif(float x, float* sine, float* cosine) {
  *sine = sinpif(x);
  *cosine = cospif(x);
}
