// cuRAND: orderings, calls that follow each other, Poisson values by mean, and the device API's Poisson values
// link: -lcurand
#include <curand.h>
#include <curand_kernel.h>

#include "probe.h"

constexpr int kCount = 200000;

curandGenerator_t generatorOf(int type, int ordering) {
  curandGenerator_t generator;
  curandCreateGenerator(&generator, curandRngType_t(type));
  if (type < CURAND_RNG_QUASI_DEFAULT) curandSetPseudoRandomGeneratorSeed(generator, 1234);
  if (ordering != 0)
    std::printf("%d in ordering %d -> %d\n", type, ordering,
                curandSetGeneratorOrdering(generator, curandOrdering_t(ordering)));
  return generator;
}

template <class T>
void show(const char* title, int status, const T* values, const char* format) {
  cudaDeviceSynchronize();
  std::printf("  %s -> %d:", title, status);
  for (const int i : {0, 1, 2, 5, 4097, 8193, 32769, 100001}) std::printf(format, status == 0 ? values[i] : T{});
  std::printf("\n");
}

template <class State>
__global__ void drawPoisson(double mean, unsigned* values) {
  State state;
  curand_init(1234, 3, 0, &state);
  for (int i = 0; i < 7; ++i) values[i] = curand_poisson(&state, mean);
  values[7] = curand(&state) % 1000;
}

__global__ void drawFour(double mean, uint4* values) {
  curandStatePhilox4_32_10_t state;
  curand_init(1234, 3, 0, &state);
  values[0] = curand_poisson4(&state, mean);
  values[1] = curand_poisson4(&state, mean);
}

__global__ void drawDiscrete(curandDiscreteDistribution_t distribution, unsigned* values) {
  curandState state;
  curand_init(1234, 3, 0, &state);
  for (int i = 0; i < 8; ++i) values[i] = curand_discrete(&state, distribution);
}

int main() {
  unsigned* u = managed<unsigned>(kCount);
  float* f = managed<float>(kCount);
  double* d = managed<double>(kCount);
  for (const int type : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
    for (int ordering = CURAND_ORDERING_PSEUDO_BEST; ordering <= CURAND_ORDERING_PSEUDO_DYNAMIC; ++ordering) {
      const curandGenerator_t generator = generatorOf(type, ordering);
      show("bits", curandGenerate(generator, u, kCount), u, " %08x");
      show("then normal", curandGenerateNormal(generator, f, kCount, 0, 1), f, " %.2f");
      show("then doubles", curandGenerateUniformDouble(generator, d, kCount), d, " %.6f");
    }
  }
  for (const int type : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_PHILOX4_32_10,
                         CURAND_RNG_QUASI_SOBOL32}) {
    std::printf("Poisson values of %d\n", type);
    const curandGenerator_t generator = generatorOf(type, 0);
    for (const double mean : {0.5, 30.0, 100.0, 5000.0, 1e6})
      show("the next mean", curandGeneratePoisson(generator, u, kCount, mean), u, " %u");
  }
  for (const double mean : {3.0, 100.0, 1000.0, 5000.0}) {
    drawPoisson<curandStateXORWOW><<<1, 1>>>(mean, u);
    showValues("XORWOW in a kernel", u, 8);
    drawPoisson<curandStateMRG32k3a><<<1, 1>>>(mean, u);
    showValues("MRG32k3a in a kernel", u, 8);
    drawPoisson<curandStatePhilox4_32_10><<<1, 1>>>(mean, u);
    showValues("Philox in a kernel", u, 8);
    drawFour<<<1, 1>>>(mean, reinterpret_cast<uint4*>(u));
    showValues("four at a time", u, 8);
    curandDiscreteDistribution_t distribution;
    curandCreatePoissonDistribution(mean, &distribution);
    drawDiscrete<<<1, 1>>>(distribution, u);
    showValues("from a table", u, 8);
    curandDestroyDistribution(distribution);
  }
}
