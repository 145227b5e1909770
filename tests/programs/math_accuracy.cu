// Holds each function of the math library to the error that CUDA publishes for it, against the host's long double.
// The error is the distance from the correctly rounded result, in units in the last place. -v prints the worst ones.
#include <cstring>
#include <limits>
#include <random>
#include <vector>

#include "check.h"

namespace exact = __heddle::host;

// X(call, reference, bound for float, bound for double, the interval that gets most arguments)
// clang-format off
#define FUNCTIONS(X) \
  X(exp(x), expl(x), 2, 1, -750, 720) \
  X(exp2(x), exp2l(x), 2, 1, -160, 130) \
  X(exp10(x), exp10l(x), 2, 1, -50, 40) \
  X(expm1(x), expm1l(x), 1, 1, -3, 3) \
  X(log(x), logl(x), 1, 1, 0, 3) \
  X(log2(x), log2l(x), 1, 1, 0, 3) \
  X(log10(x), log10l(x), 2, 1, 0, 3) \
  X(log1p(x), log1pl(x), 1, 1, -1, 3) \
  X(pow(x, y), powl(x, y), 4, 2, -2, 20) \
  X(pow(x, y * 256), powl(x, y * 256), 4, 2, 0.6, 1.5) \
  X(pow(x, rint(y)), powl(x, rintl(y)), 4, 2, -20, 20) \
  X(sqrt(x), sqrtl(x), 0, 1, 0, 4) \
  X(rsqrt(x), exact::rsqrt(x), 2, 1, 0, 4) \
  X(cbrt(x), cbrtl(x), 1, 1, -8, 8) \
  X(rcbrt(x), exact::rcbrt(x), 1, 1, -8, 8) \
  X(hypot(x, y), hypotl(x, y), 3, 2, -9, 9) \
  X(rhypot(x, y), 1 / hypotl(x, y), 2, 1, -9, 9) \
  X(sin(x), sinl(x), 2, 2, -100, 100) \
  X(cos(x), cosl(x), 2, 2, -70000, 70000) \
  X(tan(x), tanl(x), 4, 2, -10, 10) \
  X(sinpi(x), exact::sinpi(x), 1, 2, -4, 4) \
  X(cospi(x), exact::cospi(x), 1, 2, -4, 4) \
  X(asin(x), asinl(x), 2, 2, -1, 1) \
  X(acos(x), acosl(x), 2, 2, -1, 1) \
  X(atan(x), atanl(x), 2, 2, -4, 4) \
  X(atan2(x, y), atan2l(x, y), 3, 2, -4, 4) \
  X(sinh(x), sinhl(x), 3, 2, -10, 10) \
  X(cosh(x), coshl(x), 2, 1, -10, 10) \
  X(tanh(x), tanhl(x), 2, 1, -3, 3) \
  X(asinh(x), asinhl(x), 3, 3, -4, 4) \
  X(acosh(x), acoshl(x), 4, 3, 1, 4) \
  X(atanh(x), atanhl(x), 3, 2, -1, 1) \
  X(erf(x), erfl(x), 2, 2, -5, 5) \
  X(erfc(x), erfcl(x), 4, 5, -3, 28) \
  X(erfcx(x), exact::erfcx(x), 4, 4, -9, 20) \
  X(erfinv(x), exact::erfinv(x), 2, 5, -1, 1) \
  X(erfcinv(x), exact::erfcinv(x), 4, 6, 0, 2) \
  X(normcdf(x), exact::normcdf(x), 5, 5, -20, 6) \
  X(normcdfinv(x), exact::normcdfinv(x), 5, 8, 0, 1) \
  X(tgamma(x), tgammal(x), 5, 10, -190, 175) \
  X(lgamma(fabs(x)), lgammal(fabsl(x)), 6, 4, 0, 12) \
  X(j0(fmod(x, Real(8))), j0l(fmodl(x, 8)), 9, 7, -8, 8) \
  X(j1(fmod(x, Real(8))), j1l(fmodl(x, 8)), 9, 7, -8, 8) \
  X(cyl_bessel_i0(x), exact::cyl_bessel_i0(x), 6, 6, -40, 40) \
  X(cyl_bessel_i1(x), exact::cyl_bessel_i1(x), 6, 6, -40, 40) \
  X(fmod(x, y), fmodl(x, y), 0, 0, -99, 99) \
  X(remainder(x, y), remainderl(x, y), 0, 0, -99, 99) \
  X(::round(x), roundl(x), 0, 0, -9, 9) \
  X(logb(x), logbl(x), 0, 0, -9, 9) \
  X(fdim(x, y), fdim(Real(x), Real(y)), 0, 0, -9, 9) \
  X(nextafter(x, y), nextafter(Real(x), Real(y)), 0, 0, -9, 9) \
  X(ldexp(x, -140), ldexpl(x, -140), 0, 0, -9, 9) \
  X(ldexp(x, 1030), ldexpl(x, 1030), 0, 0, -9, 9)
// The bounds of these are absolute, so they are measured beside a constant.
#define WAVES(X) \
  X(2 + j0(x), 2 + j0l(x), 9, 9, 0, 60) \
  X(2 + j1(x), 2 + j1l(x), 9, 9, 0, 60) \
  X(2 + jn(9, x), 2 + jnl(9, x), 9, 9, -30, 30) \
  X(y0(x) - 2, y0l(x) - 2, 9, 9, 0, 60) \
  X(y1(x) - 2, y1l(x) - 2, 9, 9, 0, 60) \
  X(yn(3, x) - 2, ynl(3, x) - 2, 9, 9, 0, 60)
// clang-format on

#ifndef SAMPLES
#define SAMPLES 2048
#endif

template <class Real>
struct Sample {
  Real x, y, result;
};

template <class Real>
__global__ void evaluate(Sample<Real>* samples) {
  Sample<Real>* sample = samples + blockIdx.x * blockDim.x + threadIdx.x;
#define EVALUATE(call, ...)                  \
  {                                          \
    const Real x = sample->x, y = sample->y; \
    sample->result = call;                   \
    sample += SAMPLES;                       \
  }
  FUNCTIONS(EVALUATE) WAVES(EVALUATE)
}

struct Function {
  const char* name;
  long double (*reference)(long double x, long double y);
  double floatBound, doubleBound, low, high;
};

/// Every pair of special values, then random bits, then numbers from the function's interval.
template <class Real>
void chooseArguments(const Function& function, Sample<Real>* samples) {
  using Limits = std::numeric_limits<Real>;
  const std::vector<Real> special = {0,
                                     -0.0,
                                     1,
                                     -1,
                                     2,
                                     -3,
                                     0.5,
                                     -2.5,
                                     Limits::denorm_min(),
                                     Limits::min(),
                                     Limits::max(),
                                     Limits::infinity(),
                                     -Limits::infinity(),
                                     Limits::quiet_NaN()};
  std::mt19937_64 random(1);
  const auto next = [&](int index) {
    Real value = std::uniform_real_distribution<double>(function.low, function.high)(random);
    const uint64_t bits = random();
    if (index % 4 == 0) std::memcpy(&value, &bits, sizeof value);
    return !__builtin_isnan(value) ? value : Limits::quiet_NaN();
  };
  for (int i = 0; i < SAMPLES; ++i) samples[i] = {next(i), next(i)};
  for (Real x : special) {
    for (Real y : special) *samples++ = {x, y};
  }
}

template <class Real>
double unitsApart(Real actual, Real expected) {
  if (std::isnan(actual) || std::isnan(expected)) return std::isnan(actual) == std::isnan(expected) ? 0 : INFINITY;
  if (std::signbit(actual) != std::signbit(expected)) return INFINITY;
  if (std::isinf(actual) != std::isinf(expected)) return INFINITY;
  int64_t first = 0, second = 0;
  std::memcpy(&first, &actual, sizeof actual);
  std::memcpy(&second, &expected, sizeof expected);
  return std::llabs(first - second);
}

template <class Real>
void checkLibrary(const char* type, bool verbose) {
#define DESCRIBE(call, reference, ...) \
  {#call, [](long double x, long double y) -> long double { return reference; }, __VA_ARGS__},
  const std::vector<Function> functions = {FUNCTIONS(DESCRIBE) WAVES(DESCRIBE)};
  Managed<Sample<Real>> samples(functions.size() * SAMPLES);
  for (size_t i = 0; i < functions.size(); ++i) chooseArguments(functions[i], samples + i * SAMPLES);
  evaluate<Real><<<SAMPLES / 128, 128>>>(samples);
  CHECK_OK(cudaDeviceSynchronize());

  const Sample<Real>* sample = samples;
  for (const Function& function : functions) {
    double worst = 0;
    Sample<Real> at = *sample;
    for (int i = 0; i < SAMPLES; ++i, ++sample) {
      const double error = unitsApart<Real>(sample->result, function.reference(sample->x, sample->y));
      if (error > worst) worst = error, at = *sample;
    }
    if (!CHECK(worst <= (sizeof(Real) == 4 ? function.floatBound : function.doubleBound)) || verbose) {
      printf("%s %s: %g at x = %.17g, y = %.17g, which gives %.17g\n", type, function.name, worst, at.x, at.y,
             at.result);
    }
  }
}

int main(int argc, char**) {
  checkLibrary<float>("float", argc > 1);
  checkLibrary<double>("double", argc > 1);
  return finish();
}
