// Normal and log-normal values from any of the generators.
#pragma once

#ifndef __CUDACC_RTC__
#include <math.h>
#endif

#ifndef __CUDACC_RTC__
#include "../math_host.h"
#endif
#include "mrg32k3a.h"
#include "philox.h"
#include "sobol.h"
#include "xorwow.h"

// Limits a template to the pseudorandom generators.
#define __HEDDLE_PSEUDORANDOM template <class State, class = decltype(State::boxmuller_flag)>

namespace __heddle {

__HEDDLE_RANDOM float2 boxMuller(float radial, float angular) {
  const float radius = sqrtf(-2 * logf(radial)), angle = 6.2831855F * angular;
#ifdef __CUDA_ARCH__
  return make_float2(radius * __sinf(angle), radius * __cosf(angle));
#else
  return make_float2(radius * sinf(angle), radius * cosf(angle));
#endif
}

__HEDDLE_RANDOM double2 boxMuller(double radial, double angular) {
  const double radius = sqrt(-2 * log(radial)), angle = 6.283185307179586 * angular;
  return make_double2(radius * sin(angle), radius * cos(angle));
}

/// Inverts the distribution function, which keeps quasirandom points evenly spread. The upper half is mirrored into the
/// lower, where floats lie densest.
template <class Real, class Word>
__HEDDLE_RANDOM Real inverseNormal(Word bits) {
  constexpr int kBits = 8 * sizeof(Word), kKept = sizeof(Real) == 4 || kBits == 32 ? 32 : 53;
  const bool isUpper = bits >> (kBits - 1) != 0;
  const Word tail = (isUpper ? ~bits : bits) >> (kBits - kKept);
  const Real twice = (static_cast<Real>(tail) + Real(0.5)) / static_cast<Real>(1ULL << (kKept - 1));
  const Real inverse =
      sizeof(Real) == 4 ? erfcinvf(static_cast<float>(twice)) : static_cast<Real>(erfcinv(double{twice}));
  return Real(isUpper ? 1.4142135623730951 : -1.4142135623730951) * inverse;
}

}  // namespace __heddle

__HEDDLE_PSEUDORANDOM __HEDDLE_RANDOM float2 curand_normal2(State* state) {
  const float radial = curand_uniform(state);
  return __heddle::boxMuller(radial, curand_uniform(state));
}

__HEDDLE_PSEUDORANDOM __HEDDLE_RANDOM double2 curand_normal2_double(State* state) {
  const double radial = curand_uniform_double(state);
  return __heddle::boxMuller(radial, curand_uniform_double(state));
}

__HEDDLE_RANDOM double2 curand_normal2_double(curandStatePhilox4_32_10* state) {
  const double2 unit = curand_uniform2_double(state);
  return __heddle::boxMuller(unit.x, unit.y);
}

__HEDDLE_PSEUDORANDOM __HEDDLE_RANDOM float curand_normal(State* state) {
  state->boxmuller_flag = !state->boxmuller_flag;
  if (!state->boxmuller_flag) return state->boxmuller_extra;
  const float2 pair = curand_normal2(state);
  state->boxmuller_extra = pair.y;
  return pair.x;
}

__HEDDLE_PSEUDORANDOM __HEDDLE_RANDOM double curand_normal_double(State* state) {
  state->boxmuller_flag_double = !state->boxmuller_flag_double;
  if (!state->boxmuller_flag_double) return state->boxmuller_extra_double;
  const double2 pair = curand_normal2_double(state);
  state->boxmuller_extra_double = pair.y;
  return pair.x;
}

template <class Word>
__HEDDLE_RANDOM float curand_normal(__heddle::SobolState<Word>* state) {
  return __heddle::inverseNormal<float>(curand(state));
}

template <class Word>
__HEDDLE_RANDOM double curand_normal_double(__heddle::SobolState<Word>* state) {
  return __heddle::inverseNormal<double>(curand(state));
}

__HEDDLE_RANDOM float4 curand_normal4(curandStatePhilox4_32_10* state) {
  const float4 unit = curand_uniform4(state);
  const float2 first = __heddle::boxMuller(unit.x, unit.y), second = __heddle::boxMuller(unit.z, unit.w);
  return make_float4(first.x, first.y, second.x, second.y);
}

__HEDDLE_RANDOM double4 curand_normal4_double(curandStatePhilox4_32_10* state) {
  const double2 first = curand_normal2_double(state), second = curand_normal2_double(state);
  return make_double4(first.x, first.y, second.x, second.y);
}

// Defines the log-normal functions of one precision. `suffix` ends their names, and `exp` is that precision's.
#define __HEDDLE_LOG_NORMAL(Real, suffix, exp)                                                                        \
  template <class State>                                                                                              \
  __HEDDLE_RANDOM Real curand_log_normal##suffix(State* state, Real mean, Real deviation) {                           \
    return exp(mean + deviation * curand_normal##suffix(state));                                                      \
  }                                                                                                                   \
  __HEDDLE_PSEUDORANDOM __HEDDLE_RANDOM Real##2 curand_log_normal2##suffix(State* state, Real mean, Real deviation) { \
    const Real##2 normal = curand_normal2##suffix(state);                                                             \
    return make_##Real##2(exp(mean + deviation * normal.x), exp(mean + deviation * normal.y));                        \
  }                                                                                                                   \
  __HEDDLE_RANDOM Real##4 curand_log_normal4##suffix(curandStatePhilox4_32_10* state, Real mean, Real deviation) {    \
    const Real##2 first = curand_log_normal2##suffix(state, mean, deviation);                                         \
    const Real##2 second = curand_log_normal2##suffix(state, mean, deviation);                                        \
    return make_##Real##4(first.x, first.y, second.x, second.y);                                                      \
  }

__HEDDLE_LOG_NORMAL(float, , expf)
__HEDDLE_LOG_NORMAL(double, _double, exp)
#undef __HEDDLE_LOG_NORMAL
