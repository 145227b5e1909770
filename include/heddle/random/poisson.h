// Poisson values from any of the generators. The method depends on the mean, and changes where cuRAND's does.
#pragma once

#include "../../curand.h"
#include "distributions.h"

/// What curandCreatePoissonDistribution makes. It has the layout of NVIDIA's, since on a GPU their library fills it.
struct curandDiscreteDistribution_st {
  /// Walker's alias method: a uniform value falls in a column, and names it if it lies below the column's limit.
  struct Columns {
    const double* limits;
    void* unused;
    const unsigned* aliases;
  };
  struct Table {
    const Columns* columns;
    void* unused;
    unsigned shift, length;
  };

  void* unusedFirst;
  const Table* table;
  void* unusedSecond;
  double deviation, mean;
  curandMethod_t method;
};

namespace __heddle {
namespace poisson {

__HEDDLE_RANDOM unsigned fromNormal(double normal, double mean) {
  return static_cast<unsigned>(round(sqrt(mean) * normal + mean));
}

__HEDDLE_RANDOM unsigned fromTable(unsigned bits, const curandDiscreteDistribution_st::Table& table) {
  const double unit = unitDouble(bits);
  const unsigned column = static_cast<unsigned>(fmin(unit * table.length, table.length - 1.0));
  return table.shift + (unit < table.columns->limits[column] ? column : table.columns->aliases[column]);
}

/// Knuth's method.
template <class State>
__HEDDLE_RANDOM unsigned byProducts(State* state, float mean) {
  unsigned count = 0;
  for (float left = expf(mean) * curand_uniform(state); left > 1; left *= curand_uniform(state)) ++count;
  return count;
}

/// Rejection under the density of a squared logistic curve, whose fit to the Poisson distribution is cuRAND's.
template <class State>
__HEDDLE_RANDOM unsigned byRejection(State* state, float mean) {
  const float slope = 1.4324804F / sqrtf(mean - 0.12400979F) + 0.00025361075F;
  const float offset = 0.21096735F / sqrtf(mean - 1.9738116F) + 0.94201734F;
  const auto curve = [=](float x) {
    const float root = 1 + expf(slope * (mean - x) - offset);
    return 1 / (root * root);
  };
  while (true) {
    const float count = floorf(mean - (offset + logf(1 / sqrtf(curand_uniform(state)) - 1)) / slope);
    const float envelope = 1.3F * (curve(count + 1) - curve(count));
    const float mass = expf(count * logf(mean) - mean - static_cast<float>(lgamma(count + 1.0)));
    if (curand_uniform(state) * envelope < mass && envelope >= 1e-20F) return static_cast<unsigned>(count);
  }
}

/// Inverts the distribution function, which keeps quasirandom points evenly spread.
__HEDDLE_RANDOM unsigned byInversion(double unit, double mean) {
  // Less than 2^-53 of the mass lies over 9 deviations below the mean.
  double count = fmax(0.0, floor(mean - 9 * sqrt(mean)));
  double mass = exp(count * log(mean) - mean - lgamma(count + 1));
  double left = unit - mass;
  while (left > 0 && (count < mean || mass > 1e-17)) {
    mass *= mean / ++count;
    left -= mass;
  }
  return static_cast<unsigned>(count);
}

__HEDDLE_RANDOM double centreOf(unsigned bits) { return (bits + 0.5) / 4294967296.0; }
__HEDDLE_RANDOM double centreOf(unsigned long long bits) { return unitDouble53(bits >> 11); }

}  // namespace poisson
}  // namespace __heddle

__HEDDLE_PSEUDORANDOM __HEDDLE_RANDOM unsigned curand_poisson(State* state, double lambda) {
  if (lambda < 64) return __heddle::poisson::byProducts(state, static_cast<float>(lambda));
  if (lambda <= 4000) return __heddle::poisson::byRejection(state, static_cast<float>(lambda));
  return __heddle::poisson::fromNormal(curand_normal_double(state), lambda);
}

template <class Word>
__HEDDLE_RANDOM unsigned curand_poisson(__heddle::SobolState<Word>* state, double lambda) {
  if (lambda < 1000) return __heddle::poisson::byInversion(__heddle::poisson::centreOf(curand(state)), lambda);
  return __heddle::poisson::fromNormal(curand_normal_double(state), lambda);
}

__HEDDLE_RANDOM uint4 curand_poisson4(curandStatePhilox4_32_10* state, double lambda) {
  return uint4{curand_poisson(state, lambda), curand_poisson(state, lambda), curand_poisson(state, lambda),
               curand_poisson(state, lambda)};
}

template <class State>
__HEDDLE_RANDOM unsigned curand_discrete(State* state, curandDiscreteDistribution_t distribution) {
  if (distribution->method != CURAND_M2)
    return __heddle::poisson::fromNormal(curand_normal_double(state), distribution->mean);
  const auto bits = curand(state);
  return __heddle::poisson::fromTable(static_cast<unsigned>(bits >> (8 * sizeof bits - 32)), *distribution->table);
}

__HEDDLE_RANDOM uint4 curand_discrete4(curandStatePhilox4_32_10* state, curandDiscreteDistribution_t distribution) {
  return uint4{curand_discrete(state, distribution), curand_discrete(state, distribution),
               curand_discrete(state, distribution), curand_discrete(state, distribution)};
}
