// Directed rounding on the device equals the host's, bit for bit, also where results cancel, underflow and overflow.
#include <cfenv>
#include <limits>
#include <random>

#include "check.h"

constexpr int kCases = 1 << 14;
constexpr int kOperations = 5;
constexpr int kModes[] = {FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};

template <class Real>
struct Case {
  Real a, b, c;
  Real results[3][kOperations];
};

#define RUN(index, mode, type, R)                                                                                    \
  asm("add" mode type " %0, %5, %7; mul" mode type " %1, %5, %6; fma" mode type                                      \
      " %2, %5, %6, %7;"                                                                                             \
      "div" mode type " %3, %5, %6; sqrt" mode type " %4, %5;"                                                       \
      : "=" R(out[index][0]), "=" R(out[index][1]), "=" R(out[index][2]), "=" R(out[index][3]), "=" R(out[index][4]) \
      : R(mine.a), R(mine.b), R(mine.c));
#define KERNEL(Real, type, R)                                            \
  __global__ void compute(Case<Real>* cases) {                           \
    Case<Real>& mine = cases[blockIdx.x * blockDim.x + threadIdx.x];     \
    auto& out = mine.results;                                            \
    RUN(0, ".rz", type, R) RUN(1, ".rm", type, R) RUN(2, ".rp", type, R) \
  }
KERNEL(float, ".f32", "f")
KERNEL(double, ".f64", "d")

/// Its exponent is near an end of the range, or near half of that, or near 0. It has few or many bits.
template <class Real>
Real randomReal(std::mt19937_64& random) {
  using Limits = std::numeric_limits<Real>;
  const int centre = (static_cast<int>(random() % 5) - 2) * (Limits::max_exponent / 2);
  const int exponent = centre + static_cast<int>(random() % (2 * Limits::digits)) - 3 * Limits::digits / 2;
  const int bits = random() % 2 != 0 ? Limits::digits : 1 + random() % Limits::digits;
  const Real size = std::ldexp(static_cast<Real>(random() >> (64 - bits)), exponent - bits);
  return random() % 2 != 0 ? size : -size;
}

template <class Real>
void checkCase(const Case<Real>& tried, int mode) {
  const volatile Real a = tried.a, b = tried.b, c = tried.c;
  std::fesetround(kModes[mode]);
  const volatile Real expected[kOperations] = {a + c, a * b, std::fma(a, b, c), a / b, std::sqrt(a)};
  std::fesetround(FE_TONEAREST);
  for (int operation = 0; operation < kOperations; ++operation) {
    const Real wanted = expected[operation], actual = tried.results[mode][operation];
    const bool isSame =
        std::isnan(wanted) ? std::isnan(actual) : actual == wanted && std::signbit(actual) == std::signbit(wanted);
    if (!CHECK(isSame) && failures < 10) {
      std::printf("operation %d, mode %d, on %a %a %a: %a, not %a\n", operation, mode, a, b, c, actual, wanted);
    }
  }
}

template <class Real>
void checkRounding() {
  std::mt19937_64 random(1);
  Managed<Case<Real>> cases(kCases);
  for (Case<Real>& next : cases) {
    next = {randomReal<Real>(random), randomReal<Real>(random), randomReal<Real>(random)};
    if (random() % 4 == 0) next.c = -next.a * next.b;
  }
  compute<<<kCases / 256, 256>>>(cases);
  CHECK_OK(cudaDeviceSynchronize());
  for (const Case<Real>& tried : cases) {
    for (int mode = 0; mode < 3; ++mode) checkCase(tried, mode);
  }
}

int main() {
  checkRounding<float>();
  checkRounding<double>();
  return finish();
}
