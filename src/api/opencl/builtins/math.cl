// The math functions, on the library that CUDA kernels use (src/toolchain/math), whose error bounds lie within OpenCL's.
#include "builtins.h"

/// Declares c_NAME, for float and double, as the C functions NAMEf and NAME.
#define FROM_C(name, R, ...)                                             \
  R(float) __attribute__((overloadable)) c_##name(__VA_ARGS__(float)) __asm__(#name "f"); \
  R(double) __attribute__((overloadable)) c_##name(__VA_ARGS__(double)) __asm__(#name);
#define ONE(T) T
#define TWO(T) T, T
#define INT(T) int
#define AND_INT(T) T, int
#define AND_INT_POINTER(T) T, private int*
#define AND_POINTER(T) T, private T*
#define AND_TWO_POINTERS(T) T, private T*, private T*

#define UNARY(name, result) ELEMENTWISE_1(name, float, float, result) ELEMENTWISE_1(name, double, double, result)
#define BINARY(name, result) \
  ELEMENTWISE_2(name, float, float, float, result) ELEMENTWISE_2(name, double, double, double, result)
#define WITH_INT(name, result) \
  ELEMENTWISE_2(name, float, float, int, result) ELEMENTWISE_2(name, double, double, int, result)
#define AS_C_1(name) FROM_C(name, ONE, ONE) UNARY(name, c_##name(x))
#define AS_C_2(name) FROM_C(name, ONE, TWO) BINARY(name, c_##name(x, y))

AS_C_1(acos) AS_C_1(acosh) AS_C_1(asin) AS_C_1(asinh) AS_C_1(atan) AS_C_1(atanh)
AS_C_1(cos) AS_C_1(cosh) AS_C_1(cospi) AS_C_1(sin) AS_C_1(sinh) AS_C_1(sinpi) AS_C_1(tan) AS_C_1(tanh)
AS_C_1(exp) AS_C_1(exp2) AS_C_1(exp10) AS_C_1(expm1) AS_C_1(log) AS_C_1(log2) AS_C_1(log10) AS_C_1(log1p)
AS_C_1(cbrt) AS_C_1(sqrt) AS_C_1(rsqrt) AS_C_1(erf) AS_C_1(erfc) AS_C_1(lgamma) AS_C_1(tgamma)
AS_C_1(ceil) AS_C_1(floor) AS_C_1(rint) AS_C_1(round) AS_C_1(trunc) AS_C_1(fabs) AS_C_1(logb)
AS_C_2(atan2) AS_C_2(copysign) AS_C_2(fdim) AS_C_2(fmax) AS_C_2(fmin) AS_C_2(fmod) AS_C_2(hypot)
AS_C_2(nextafter) AS_C_2(pow) AS_C_2(remainder)

FROM_C(ldexp, ONE, AND_INT)
WITH_INT(ldexp, c_ldexp(x, y))

#define SCALAR_SECOND(name, T, B, n, ...) \
  BUILTIN T##n name(T##n x, B y) { return name(x, (B##n)y); }
#define SCALAR_SECONDS(T) \
  EACH_VECTOR(SCALAR_SECOND, fmin, T, T) EACH_VECTOR(SCALAR_SECOND, fmax, T, T) EACH_VECTOR(SCALAR_SECOND, ldexp, T, int)
SCALAR_SECONDS(float)
SCALAR_SECONDS(double)

FROM_C(ilogb, INT, ONE)
ELEMENTWISE_1(ilogb, int, float, x != x ? FP_ILOGBNAN : c_ilogb(x))
ELEMENTWISE_1(ilogb, int, double, x != x ? FP_ILOGBNAN : c_ilogb(x))

ELEMENTWISE_3(fma, float, __builtin_fmaf(x, y, z))
ELEMENTWISE_3(fma, double, __builtin_fma(x, y, z))
ELEMENTWISE_3(mad, float, __builtin_fmaf(x, y, z))
ELEMENTWISE_3(mad, double, __builtin_fma(x, y, z))

#define PI ((__typeof__(x))M_PI)
UNARY(acospi, acos(x) / PI)
UNARY(asinpi, asin(x) / PI)
UNARY(atanpi, atan(x) / PI)
BINARY(atan2pi, atan2(x, y) / PI)
UNARY(tanpi, sinpi(x) / cospi(x))
BINARY(maxmag, fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y))
BINARY(minmag, fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y))

// powr is exp2(y * log2(x)), and so is undefined in more places than pow.
#define POWR_IS_UNDEFINED \
  (!(x >= 0) || y != y || (y == 0 && (x == 0 || x == INFINITY)) || (x == 1 && fabs(y) == INFINITY))
BINARY(powr, POWR_IS_UNDEFINED ? NAN : pow(fabs(x), y))

HELPER double wholePower(double x, int n) { return pow(x, (double)n); }
HELPER float wholePower(float x, int n) { return (long)(float)n == n ? pow(x, (float)n) : wholePower((double)x, n); }
WITH_INT(pown, wholePower(x, y))

/// The rounding of 1/n is worth hundreds of units in the root of a large x, so it is made up for.
HELPER double wholeRoot(double x, int n) {
  const bool isOdd = n & 1;
  if (n == 0 || (x < 0 && !isOdd)) return NAN;
  const double inverse = 1.0 / n;
  double root = pow(fabs(x), inverse);
  if (root > 0 && root < INFINITY) root = fma(root, fma(-inverse, (double)n, 1.0) * inverse * log(fabs(x)), root);
  return isOdd ? copysign(root, x) : root;
}
WITH_INT(rootn, wholeRoot((double)x, y))

// The functions with a second result. Each is written for a private scalar, under the name NAME_of.
FROM_C(frexp, ONE, AND_INT_POINTER)
FROM_C(modf, ONE, AND_POINTER)
#define VOID(T) void
FROM_C(sincos, VOID, AND_TWO_POINTERS)

#define SECOND_RESULTS(T, belowOne)                                             \
  HELPER T frexp_of(T x, private int* exponent) { return c_frexp(x, exponent); } \
  HELPER T modf_of(T x, private T* whole) { return c_modf(x, whole); }          \
  /* CUDA's gives three bits of the quotient, and OpenCL wants seven. */        \
  HELPER T remquo_of(T x, T y, private int* quotient) {                         \
    const T result = remainder(x, y);                                           \
    const T rest = copysign((T)1, x) * result;                                  \
    const T steps = fmod(fabs(x), 128 * fabs(y)) / fabs(y) - rest / fabs(y);    \
    const int low = steps == steps ? (int)rint(steps) & 127 : 0;                \
    *quotient = (x < 0) != (y < 0) ? -low : low;                                \
    return result;                                                              \
  }                                                                             \
  HELPER T sincos_of(T x, private T* cosine) {                                  \
    T sine;                                                                     \
    c_sincos(x, &sine, cosine);                                                 \
    return sine;                                                                \
  }                                                                             \
  HELPER T fract_of(T x, private T* whole) {                                    \
    *whole = floor(x);                                                          \
    if (x != x || x == 0) return x;                                             \
    return fabs(x) == INFINITY ? copysign((T)0, x) : fmin(x - *whole, belowOne); \
  }                                                                             \
  HELPER T lgamma_r_of(T x, private int* sign) {                                \
    *sign = x > 0 ? 1 : x == floor(x) || x != x ? 0 : sinpi(x) < 0 ? -1 : 1;    \
    return lgamma(x);                                                           \
  }
SECOND_RESULTS(float, 0x1.fffffep-1F)
SECOND_RESULTS(double, 0x1.fffffffffffffp-1)

#define PARAMETERS_1(T) T x
#define PARAMETERS_2(T) T x, T y
#define ARGUMENTS_1(part) x part
#define ARGUMENTS_2(part) x part, y part

#define SPLIT_RESULTS(name, count, T, S, n, l, low, h, high)                                              \
  HELPER T##n name##_of(PARAMETERS_##count(T##n), private S##n* second) {                                 \
    S##l first;                                                                                           \
    S##h last;                                                                                            \
    const T##n result = (T##n)(name##_of(ARGUMENTS_##count(.low), &first), name##_of(ARGUMENTS_##count(.high), &last)); \
    *second = (S##n)(first, last);                                                                        \
    return result;                                                                                        \
  }
#define STORE_SECOND(name, count, T, S, Space, n)                      \
  BUILTIN T##n name(PARAMETERS_##count(T##n), Space S##n* to) {        \
    S##n second;                                                       \
    const T##n result = name##_of(ARGUMENTS_##count(), &second);       \
    *to = second;                                                      \
    return result;                                                     \
  }
#define TWO_RESULTS(...)                          \
  EACH_VECTOR(SPLIT_RESULTS, __VA_ARGS__)         \
  EACH_SIZE(STORE_SECOND, __VA_ARGS__, private)   \
  EACH_SIZE(STORE_SECOND, __VA_ARGS__, global)    \
  EACH_SIZE(STORE_SECOND, __VA_ARGS__, local)
#define ALL_WITH_TWO_RESULTS(T)                                                         \
  TWO_RESULTS(frexp, 1, T, int) TWO_RESULTS(lgamma_r, 1, T, int) TWO_RESULTS(remquo, 2, T, int) \
  TWO_RESULTS(modf, 1, T, T) TWO_RESULTS(sincos, 1, T, T) TWO_RESULTS(fract, 1, T, T)
ALL_WITH_TWO_RESULTS(float)
ALL_WITH_TWO_RESULTS(double)

// native_NAME is CUDA's __NAMEf. half_NAME must hold its 11 bits over a wide range, which only the full function does.
#define REDUCED_1(name, native)                         \
  ELEMENTWISE_1(native_##name, float, float, native)    \
  ELEMENTWISE_1(half_##name, float, float, name(x))
#define INTRINSIC(name) float __##name##f(float); REDUCED_1(name, __##name##f(x))

INTRINSIC(cos) INTRINSIC(sin) INTRINSIC(tan) INTRINSIC(exp) INTRINSIC(exp10)
INTRINSIC(log) INTRINSIC(log2) INTRINSIC(log10)
REDUCED_1(exp2, __nvvm_ex2_approx_f(x))
REDUCED_1(sqrt, __nvvm_sqrt_approx_f(x))
REDUCED_1(rsqrt, rsqrt(x))
ELEMENTWISE_2(native_powr, float, float, float, native_exp2(y * native_log2(x)))
ELEMENTWISE_2(half_powr, float, float, float, powr(x, y))
ELEMENTWISE_2(native_divide, float, float, float, __nvvm_div_approx_f(x, y))
ELEMENTWISE_2(half_divide, float, float, float, x / y)
ELEMENTWISE_1(native_recip, float, float, native_divide(1.0F, x))
ELEMENTWISE_1(half_recip, float, float, 1 / x)
