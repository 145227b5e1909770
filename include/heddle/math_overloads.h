// The C++ overloads that <cmath> lacks in device code, and CUDA's min and max.
#pragma once

#include <heddle/attributes.h>
#include <heddle/math_declarations.h>

#ifndef __CUDACC_RTC__
#include <heddle/math_host.h>

#include <cmath>

// <cmath> has these for the host alone, since they write through a pointer and so are not constexpr.
namespace std {
__HEDDLE_DEVICE float frexp(float x, int* exponent) { return ::frexpf(x, exponent); }
__HEDDLE_DEVICE float modf(float x, float* whole) { return ::modff(x, whole); }
__HEDDLE_DEVICE float remquo(float x, float y, int* quotient) { return ::remquof(x, y, quotient); }
}  // namespace std
using std::frexp;
using std::modf;
using std::remquo;

// Functions beyond standard C++ get a float overload. An integer argument still means double.
#define __HEDDLE_IF_FLOAT template <class Real, class = typename __heddle::EnableIf<__is_same(Real, float)>::type>
#define __HEDDLE_FLOAT_OVERLOAD(name) \
  __HEDDLE_IF_FLOAT __HEDDLE_HOST_DEVICE float name(Real x) { return name##f(x); }
__HEDDLE_FLOAT_OVERLOAD(exp10)
__HEDDLE_FLOAT_OVERLOAD(rsqrt)
__HEDDLE_FLOAT_OVERLOAD(rcbrt)
__HEDDLE_FLOAT_OVERLOAD(sinpi)
__HEDDLE_FLOAT_OVERLOAD(cospi)
__HEDDLE_FLOAT_OVERLOAD(erfcx)
__HEDDLE_FLOAT_OVERLOAD(erfinv)
__HEDDLE_FLOAT_OVERLOAD(erfcinv)
__HEDDLE_FLOAT_OVERLOAD(normcdf)
__HEDDLE_FLOAT_OVERLOAD(normcdfinv)
__HEDDLE_FLOAT_OVERLOAD(j0)
__HEDDLE_FLOAT_OVERLOAD(j1)
__HEDDLE_FLOAT_OVERLOAD(y0)
__HEDDLE_FLOAT_OVERLOAD(y1)
__HEDDLE_FLOAT_OVERLOAD(cyl_bessel_i0)
__HEDDLE_FLOAT_OVERLOAD(cyl_bessel_i1)
__HEDDLE_IF_FLOAT __HEDDLE_HOST_DEVICE float jn(int order, Real x) { return jnf(order, x); }
__HEDDLE_IF_FLOAT __HEDDLE_HOST_DEVICE float yn(int order, Real x) { return ynf(order, x); }
#undef __HEDDLE_FLOAT_OVERLOAD
__HEDDLE_HOST_DEVICE void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
__HEDDLE_HOST_DEVICE void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }

#undef __HEDDLE_IF_FLOAT
#endif

#define __HEDDLE_CLASSIFY(Real, nan, infinite, finite, sign)           \
  __HEDDLE_DEVICE int nan(Real x) { return __builtin_isnan(x); }       \
  __HEDDLE_DEVICE int infinite(Real x) { return __builtin_isinf(x); }  \
  __HEDDLE_DEVICE int finite(Real x) { return __builtin_isfinite(x); } \
  __HEDDLE_DEVICE int sign(Real x) { return __builtin_signbit(x); }
__HEDDLE_CLASSIFY(float, __isnanf, __isinff, __finitef, __signbitf)
__HEDDLE_CLASSIFY(double, __isnan, __isinf, __finite, __signbit)
#undef __HEDDLE_CLASSIFY

#define __HEDDLE_MIN_MAX(least, greatest, Left, Right, Result)                        \
  __HEDDLE_REPLACEABLE __HEDDLE_HOST_DEVICE Result least(Left a, Right b) {           \
    return __builtin_elementwise_min(static_cast<Result>(a), static_cast<Result>(b)); \
  }                                                                                   \
  __HEDDLE_REPLACEABLE __HEDDLE_HOST_DEVICE Result greatest(Left a, Right b) {        \
    return __builtin_elementwise_max(static_cast<Result>(a), static_cast<Result>(b)); \
  }
#define __HEDDLE_EXTREMA(Narrow, Wide)               \
  __HEDDLE_MIN_MAX(min, max, Narrow, Narrow, Narrow) \
  __HEDDLE_MIN_MAX(min, max, Narrow, Wide, Wide)     \
  __HEDDLE_MIN_MAX(min, max, Wide, Narrow, Wide)     \
  __HEDDLE_MIN_MAX(min, max, Wide, Wide, Wide)
__HEDDLE_EXTREMA(int, unsigned)
__HEDDLE_EXTREMA(long, unsigned long)
__HEDDLE_EXTREMA(long long, unsigned long long)
__HEDDLE_EXTREMA(float, double)
__HEDDLE_MIN_MAX(umin, umax, unsigned, unsigned, unsigned)
__HEDDLE_MIN_MAX(llmin, llmax, long long, long long, long long)
__HEDDLE_MIN_MAX(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)
#undef __HEDDLE_EXTREMA
#undef __HEDDLE_MIN_MAX
