#include "api/libs/rand/sequence.h"

#include <curand_kernel.h>

#include <cmath>
#include <mutex>
#include <vector>

#include "api/libs/rand/poisson_table.h"
#include "api/libs/rand/sobol_tables.h"

namespace heddle::libs::rand {
namespace {

template <class State>
constexpr bool kIsPhilox = std::is_same_v<State, curandStatePhilox4_32_10>;

template <class State>
unsigned drawPoisson(State* state, const Distribution& distribution) {
  if (distribution.mean >= kLeastNormalMean)
    return __heddle::poisson::fromNormal(curand_normal(state), distribution.mean);
  if constexpr (requires { state->direction_vectors; }) {
    return __heddle::poisson::byInversion(curand_uniform_double(state), distribution.mean);
  } else {
    return distribution.table->draw(curand(state));
  }
}

template <class T, class State>
T draw(State* state, const Distribution& distribution) {
  if constexpr (std::is_integral_v<T>) {
    return distribution.kind == Distribution::Poisson ? drawPoisson(state, distribution) : curand(state);
  } else {
    constexpr bool kIsFloat = std::is_same_v<T, float>;
    if constexpr (!kIsFloat && kIsPhilox<State>) {
      if (distribution.kind == Distribution::Plain) {
        const unsigned low = curand(state);
        return __heddle::unitDouble(low, curand(state));
      }
    }
    if (distribution.kind == Distribution::Plain)
      return kIsFloat ? curand_uniform(state) : curand_uniform_double(state);
    const T normal = T(distribution.mean) +
                     T(distribution.deviation) * T(kIsFloat ? curand_normal(state) : curand_normal_double(state));
    return distribution.kind == Distribution::Normal ? normal : std::exp(normal);
  }
}

/// On a GPU, `kLanes` threads each draw from a sequence of their own, and take turns to write.
template <class State, size_t kLanes>
class Interleaved final : public Sequence {
 public:
  explicit Interleaved(const Settings& settings)
      : lanes_(kLanes), next_(settings.offset / kTurn % kLanes), written_(settings.offset % kTurn) {
    State state;
    curand_init(settings.seed, 0, settings.offset / kTurn / kLanes * kTurn, &state);
    for (size_t lane = 0; lane < kLanes; ++lane) {
      // In this ordering, the threads differ in their seeds and not in their places in one sequence.
      if (settings.ordering == CURAND_ORDERING_PSEUDO_SEEDED)
        curand_init(settings.seed + lane * kSeedStep, 0, settings.offset / kLanes, &state);
      lanes_[lane] = state;
      const size_t drawn = lane < next_ ? kTurn : lane == next_ ? written_ : 0;
      for (size_t i = 0; i < drawn; ++i) curand(&lanes_[lane]);
      if constexpr (std::is_same_v<State, curandStateMRG32k3a>) {
        skipahead_subsequence(1, &state);
      } else {
        skipahead_sequence(1, &state);
      }
    }
  }

  void fill(Output output, const Distribution& distribution) override {
    const std::lock_guard lock(mutex_);
    const bool isNormal = distribution.kind == Distribution::Normal || distribution.kind == Distribution::LogNormal;
    const size_t turn = std::max<size_t>(kTurn, isNormal ? 2 : 1);
    std::visit(
        [&]<class T>(std::span<T> values) {
          for (T& value : values) {
            value = draw<T>(&lanes_[next_], distribution);
            if (++written_ < turn) continue;
            written_ = 0;
            next_ = (next_ + 1) % kLanes;
          }
        },
        output);
  }

 private:
  /// The values that a lane writes in its turn. Normal ones come in pairs at least.
  static constexpr size_t kTurn = kIsPhilox<State> ? 4 : 1;

  static constexpr unsigned kSeedStep = 3133713;

  std::mutex mutex_;
  std::vector<State> lanes_;
  size_t next_;
  size_t written_;
};

template <class Word>
class Sobol final : public Sequence {
 public:
  Sobol(const Settings& settings, const Word* scrambles) : dimensions_(settings.dimensions) {
    for (size_t i = 0; i < dimensions_.size(); ++i) {
      const Word* directions = directionVectors<Word>() + i * 8 * sizeof(Word);
      curand_init(directions, scrambles != nullptr ? scrambles[i] : 0, settings.offset, &dimensions_[i]);
    }
  }

  void fill(Output output, const Distribution& distribution) override {
    const std::lock_guard lock(mutex_);
    std::visit(
        [&]<class T>(std::span<T> values) {
          const size_t points = values.size() / dimensions_.size();
          for (size_t i = 0; i < values.size(); ++i) values[i] = draw<T>(&dimensions_[i / points], distribution);
        },
        output);
  }

 private:
  std::mutex mutex_;
  std::vector<__heddle::SobolState<Word>> dimensions_;
};

}  // namespace

std::shared_ptr<Sequence> Sequence::make(const Settings& settings) {
  using Long = unsigned long long;
  switch (settings.type) {
    case CURAND_RNG_PSEUDO_MRG32K3A:
      if (settings.ordering == CURAND_ORDERING_PSEUDO_LEGACY)
        return std::make_shared<Interleaved<curandStateMRG32k3a, 4096>>(settings);
      return std::make_shared<Interleaved<curandStateMRG32k3a, 81920>>(settings);
    case CURAND_RNG_PSEUDO_PHILOX4_32_10:
      return std::make_shared<Interleaved<curandStatePhilox4_32_10, 65536>>(settings);
    case CURAND_RNG_QUASI_DEFAULT:
    case CURAND_RNG_QUASI_SOBOL32:
      return std::make_shared<Sobol<unsigned>>(settings, nullptr);
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL32:
      return std::make_shared<Sobol<unsigned>>(settings, scrambleConstants<unsigned>());
    case CURAND_RNG_QUASI_SOBOL64:
      return std::make_shared<Sobol<Long>>(settings, nullptr);
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL64:
      return std::make_shared<Sobol<Long>>(settings, scrambleConstants<Long>());
    default:
      return std::make_shared<Interleaved<curandStateXORWOW, 4096>>(settings);
  }
}

}  // namespace heddle::libs::rand
