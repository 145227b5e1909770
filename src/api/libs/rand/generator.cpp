// cuRAND's entry points.
#include <cstdlib>
#include <string_view>

#include "api/libs/common/rows.h"
#include "api/libs/common/task.h"
#include "api/libs/rand/poisson_table.h"
#include "api/libs/rand/sequence.h"
#include "api/libs/rand/sobol_tables.h"

const heddle::libs::Library heddle::libs::kLibrary = {.soname = "libcurand.so.10",
                                                      .version = {CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH},
                                                      .unavailable = CURAND_STATUS_INITIALIZATION_FAILED,
                                                      .invalidValue = CURAND_STATUS_OUT_OF_RANGE,
                                                      .notSupported = CURAND_STATUS_TYPE_ERROR,
                                                      .outOfMemory = CURAND_STATUS_ALLOCATION_FAILED,
                                                      .failed = CURAND_STATUS_LAUNCH_FAILURE,
                                                      .nameOf = HEDDLE_NAMES_IN(HEDDLE_RAND_STATUSES)};

struct curandGenerator_st {
  heddle::libs::rand::Settings settings;
  bool fillsHostMemory;
  cudaStream_t stream = nullptr;
  /// Made when it is first needed after a change of the settings. Queued tasks keep the one that they were given.
  std::shared_ptr<heddle::libs::rand::Sequence> sequence;
};

namespace heddle::libs::rand {
namespace {

using Generator = curandGenerator_st;

Error wrongType(const char* why) { return {why, CURAND_STATUS_TYPE_ERROR}; }

Status checkScrambling() {
  const char* const setting = std::getenv("HEDDLE_OWN_SCRAMBLING");
  if (setting != nullptr && std::string_view(setting) == "1") return {};
  return wrongType(
      "scrambled Sobol sequences would differ from a GPU's, since NVIDIA has not published its scrambling; use plain "
      "ones, or set HEDDLE_OWN_SCRAMBLING=1 to get a random digital shift instead");
}

/// An entry point whose first parameter is a generator.
template <auto kFunction>
constexpr auto kWithGenerator = [](Generator* generator, auto... rest) -> Status {
  if (generator == nullptr) return Error{"the generator is null", CURAND_STATUS_NOT_INITIALIZED};
  return kFunction(*generator, rest...);
};

template <bool kFillsHostMemory>
Status create(Generator** generator, curandRngType_t type) {
  if (type == CURAND_RNG_PSEUDO_MTGP32 || type == CURAND_RNG_PSEUDO_MT19937) {
    return wrongType("the Mersenne Twister generators are not supported; use XORWOW, Philox or MRG32k3a");
  }
  const bool isKnown = type == CURAND_RNG_PSEUDO_DEFAULT || type == CURAND_RNG_PSEUDO_XORWOW ||
                       type == CURAND_RNG_PSEUDO_MRG32K3A || type == CURAND_RNG_PSEUDO_PHILOX4_32_10 ||
                       (type >= CURAND_RNG_QUASI_DEFAULT && type <= CURAND_RNG_QUASI_SCRAMBLED_SOBOL64);
  if (!isKnown) return wrongType("there is no such kind of generator");
  if (type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 || type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64)
    HEDDLE_TRY(checkScrambling());
  HEDDLE_TRY(give(generator, nullptr));
  *generator = new Generator{{type}, kFillsHostMemory};
  return {};
}

Status destroy(Generator& generator) {
  delete &generator;
  return {};
}

Status setStream(Generator& generator, cudaStream_t stream) { return give(&generator.stream, stream); }

Status setSeed(Generator& generator, unsigned long long seed) {
  if (generator.settings.isQuasirandom()) return wrongType("a quasirandom generator has no seed");
  generator.sequence.reset();
  return give(&generator.settings.seed, seed);
}

Status setOffset(Generator& generator, unsigned long long offset) {
  generator.sequence.reset();
  return give(&generator.settings.offset, offset);
}

Status setDimensions(Generator& generator, unsigned dimensions) {
  if (!generator.settings.isQuasirandom()) return wrongType("a pseudorandom generator has no dimensions");
  if (dimensions == 0 || dimensions > kMostDimensions) {
    return invalidValue("the number of dimensions must be from 1 to " + std::to_string(kMostDimensions));
  }
  generator.sequence.reset();
  return give(&generator.settings.dimensions, dimensions);
}

bool hasOrdering(const Generator& generator, curandOrdering_t order) {
  if (generator.settings.isQuasirandom()) return order == CURAND_ORDERING_QUASI_DEFAULT;
  if (order == CURAND_ORDERING_PSEUDO_SEEDED) return generator.settings.type <= CURAND_RNG_PSEUDO_XORWOW;
  // It leaves the order to the device, and the CPU device takes the default one.
  if (order == CURAND_ORDERING_PSEUDO_DYNAMIC) return !generator.fillsHostMemory;
  return order >= CURAND_ORDERING_PSEUDO_BEST && order <= CURAND_ORDERING_PSEUDO_LEGACY;
}

Status setOrdering(Generator& generator, curandOrdering_t order) {
  if (!hasOrdering(generator, order)) return invalidValue("this kind of generator has no such ordering");
  generator.sequence.reset();
  return give(&generator.settings.ordering, order);
}

Status prepare(Generator& generator) {
  if (!generator.sequence) generator.sequence = Sequence::make(generator.settings);
  return {};
}

template <class T>
Status generate(Generator& generator, T* output, size_t n, const Distribution& distribution) {
  if (n % generator.settings.dimensions != 0) {
    return Error{"the count is not a multiple of the number of dimensions", CURAND_STATUS_LENGTH_NOT_MULTIPLE};
  }
  HEDDLE_TRY(prepare(generator));
  const auto body = [=, sequence = generator.sequence](T* values) {
    sequence->fill(std::span(values, n), distribution);
  };
  if (!generator.fillsHostMemory) return launch(generator.stream, body, Array(output, n));
  if (output == nullptr && n != 0) return invalidValue("the output is null");
  body(output);
  return {};
}

template <class T>
Status generateUniform(Generator& generator, T* output, size_t n) {
  if (std::is_integral_v<T> && (sizeof(T) == 8) != generator.settings.has64Bits()) {
    return wrongType("a 64-bit Sobol generator needs curandGenerateLongLong, and any other curandGenerate");
  }
  return generate(generator, output, n, {});
}

template <class T, Distribution::Kind kKind>
Status generateNormal(Generator& generator, T* output, size_t n, T mean, T deviation) {
  if (n % 2 != 0 && !generator.settings.isQuasirandom() && generator.settings.type != CURAND_RNG_PSEUDO_PHILOX4_32_10) {
    return Error{"this generator makes normal values in pairs, so the count must be even",
                 CURAND_STATUS_LENGTH_NOT_MULTIPLE};
  }
  return generate(generator, output, n, {kKind, mean, deviation});
}

Status generatePoisson(Generator& generator, unsigned* output, size_t n, double lambda) {
  HEDDLE_TRY(checkPoissonMean(lambda));
  return generate(generator, output, n, {Distribution::Poisson, lambda, 1, std::make_shared<PoissonTable>(lambda)});
}

Status createDistribution(double lambda, curandDiscreteDistribution_t* distribution) {
  HEDDLE_TRY(give(distribution, nullptr));
  HEDDLE_TRY(checkPoissonMean(lambda));
  const Result<curandDiscreteDistribution_t> made = PoissonTable::upload(lambda);
  HEDDLE_TRY(made);
  return give(distribution, *made);
}

Status destroyDistribution(curandDiscreteDistribution_t distribution) {
  if (distribution == nullptr) return Error{"the distribution is null", CURAND_STATUS_NOT_INITIALIZED};
  return HEDDLE_DRIVER(cuMemFree_v2, reinterpret_cast<CUdeviceptr>(distribution));
}

template <class Word, size_t kBits>
Status getDirectionVectors(Word (**vectors)[kBits], curandDirectionVectorSet_t set) {
  const int plain = kBits == 32 ? CURAND_DIRECTION_VECTORS_32_JOEKUO6 : CURAND_DIRECTION_VECTORS_64_JOEKUO6;
  if (set != plain && set != plain + 1) return invalidValue("that set does not have vectors of this width");
  if (set != plain) HEDDLE_TRY(checkScrambling());
  return give(vectors, reinterpret_cast<Word(*)[kBits]>(directionVectors<Word>()));
}

template <class Word>
Status getScrambleConstants(Word** constants) {
  HEDDLE_TRY(checkScrambling());
  return give(constants, scrambleConstants<Word>());
}

}  // namespace

#include "heddle/libs/curand.def"

}  // namespace heddle::libs::rand
