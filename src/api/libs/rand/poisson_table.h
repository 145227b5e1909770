// The table from which cuRAND draws Poisson values of a small mean.
#pragma once

#include <curand_kernel.h>

#include <vector>

#include "support/error.h"

namespace heddle::libs::rand {

/// From this mean on, values come from the normal distribution instead.
constexpr double kLeastNormalMean = 2000;

Status checkPoissonMean(double mean);

class PoissonTable {
 public:
  explicit PoissonTable(double mean);

  unsigned draw(unsigned bits) const;

  /// What curand_discrete reads, in one allocation of device memory.
  static Result<curandDiscreteDistribution_t> upload(double mean);

 private:
  unsigned shift_ = 0;
  std::vector<double> limits_;
  std::vector<unsigned> aliases_;
};

}  // namespace heddle::libs::rand
