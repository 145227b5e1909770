// The values of a host generator, in the order in which NVIDIA's library gives them.
#pragma once

#include <curand.h>

#include <memory>
#include <span>
#include <variant>

namespace heddle::libs::rand {

class PoissonTable;

struct Settings {
  curandRngType_t type;
  unsigned long long seed = 0, offset = 0;
  unsigned dimensions = 1;
  curandOrdering_t ordering = CURAND_ORDERING_PSEUDO_DEFAULT;

  bool isQuasirandom() const { return type >= CURAND_RNG_QUASI_DEFAULT; }
  bool has64Bits() const { return type >= CURAND_RNG_QUASI_SOBOL64; }
};

struct Distribution {
  /// The plain one is uniform: over all values of an integer type, or over (0, 1].
  enum Kind { Plain, Normal, LogNormal, Poisson } kind = Plain;
  double mean = 0, deviation = 1;
  std::shared_ptr<const PoissonTable> table;
};

using Output = std::variant<std::span<unsigned>, std::span<unsigned long long>, std::span<float>, std::span<double>>;

class Sequence {
 public:
  static std::shared_ptr<Sequence> make(const Settings& settings);
  virtual ~Sequence() = default;

  /// Each call goes on where the last one ended.
  virtual void fill(Output output, const Distribution& distribution) = 0;
};

}  // namespace heddle::libs::rand
