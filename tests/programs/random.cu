// cuRAND's generators, in kernels and through the host API.
// link: -lcurand
#include <curand.h>
#include <curand_kernel.h>

#include <vector>

#include "check.h"

constexpr int kCount = 1 << 14;

template <class Values>
void expectMoments(const Values& values, double mean, double variance) {
  double sum = 0, squares = 0;
  for (const double value : values) sum += value, squares += (value - mean) * (value - mean);
  CHECK_NEAR(sum / values.size(), mean, 5 * sqrt(variance / values.size()));
  CHECK_NEAR(squares / values.size(), variance, 0.06 * variance);
}

/// Each thread has a sequence of its own, and checks that skipping is the same as drawing.
template <class State>
__global__ void draw(float* uniform, float* normal, int* mismatches) {
  State state, skipped;
  curand_init(7, threadIdx.x, 0, &state);
  for (int i = threadIdx.x; i < kCount; i += blockDim.x) uniform[i] = curand_uniform(&state);
  curand_init(7, threadIdx.x, kCount / blockDim.x, &skipped);
  if (curand(&state) != curand(&skipped)) atomicAdd(mismatches, 1);
  for (int i = threadIdx.x; i < kCount; i += blockDim.x) normal[i] = curand_normal(&state);
}

template <class State>
void testPseudorandom(curandRngType_t type) {
  Managed<float> uniform(kCount), normal(kCount);
  Managed<int> mismatches(1);
  draw<State><<<1, 32>>>(uniform, normal, mismatches);
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(mismatches[0], 0);
  expectMoments(uniform, 0.5, 1.0 / 12);
  expectMoments(normal, 0, 1);

  curandGenerator_t onDevice, onHost;
  CHECK_OK(curandCreateGenerator(&onDevice, type));
  CHECK_OK(curandCreateGeneratorHost(&onHost, type));
  CHECK_OK(curandSetPseudoRandomGeneratorSeed(onDevice, 7));
  CHECK_OK(curandSetPseudoRandomGeneratorSeed(onHost, 7));
  CHECK_OK(curandSetGeneratorOffset(onHost, 5000));
  const float firstOfSequence = uniform[0];
  Managed<unsigned> counts(kCount);
  float later[2];
  CHECK_OK(curandGenerateUniform(onDevice, uniform, kCount));
  CHECK_OK(curandGenerateNormal(onDevice, normal, kCount, 3, 2));
  CHECK_OK(curandGeneratePoisson(onDevice, counts, kCount, 20));
  CHECK_OK(curandGenerateUniform(onHost, later, 2));
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(uniform[0], firstOfSequence);
  CHECK_EQ(later[1], uniform[5001]);
  expectMoments(uniform, 0.5, 1.0 / 12);
  expectMoments(normal, 3, 4);
  expectMoments(counts, 20, 20);
  const bool takesOddCounts = type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
  CHECK_EQ(curandGenerateNormal(onDevice, normal, 3, 0, 1),
           takesOddCounts ? CURAND_STATUS_SUCCESS : CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  CHECK_OK(curandDestroyGenerator(onDevice));
  CHECK_OK(curandDestroyGenerator(onHost));
}

/// Random123's known answer for a key and a counter of zeros.
void testPhiloxKnownAnswer() {
  curandGenerator_t generator;
  unsigned words[4];
  CHECK_OK(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  CHECK_OK(curandGenerate(generator, words, 4));
  CHECK(words[0] == 0x6627e8d5 && words[1] == 0xe169c58d && words[2] == 0xbc57ac4c && words[3] == 0x9b00dbd8);
  CHECK_OK(curandDestroyGenerator(generator));
}

void testSobol() {
  curandGenerator_t generator;
  std::vector<unsigned> points(8);
  CHECK_OK(curandCreateGeneratorHost(&generator, CURAND_RNG_QUASI_SOBOL32));
  CHECK_OK(curandSetQuasiRandomGeneratorDimensions(generator, 2));
  CHECK_OK(curandGenerate(generator, points.data(), points.size()));
  for (unsigned& point : points) point >>= 30;
  CHECK(points == std::vector<unsigned>{0, 2, 3, 1, 0, 2, 1, 3});
  CHECK_EQ(curandSetPseudoRandomGeneratorSeed(generator, 1), CURAND_STATUS_TYPE_ERROR);
  CHECK_OK(curandDestroyGenerator(generator));
}

int main() {
  testPseudorandom<curandState>(CURAND_RNG_PSEUDO_DEFAULT);
  testPseudorandom<curandStateMRG32k3a>(CURAND_RNG_PSEUDO_MRG32K3A);
  testPseudorandom<curandStatePhilox4_32_10_t>(CURAND_RNG_PSEUDO_PHILOX4_32_10);
  testPhiloxKnownAnswer();
  testSobol();
  return finish();
}
