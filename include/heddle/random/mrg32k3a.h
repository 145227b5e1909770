// L'Ecuyer's MRG32k3a: two recurrences of order 3. A sequence is 2^127 values long, and a subsequence 2^76.
#pragma once

#include "common.h"

typedef struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  __HEDDLE_SPARE_NORMALS
} curandStateMRG32k3a_t;

namespace __heddle {
namespace mrg {

constexpr unsigned kFirstModulus = 4294967087U, kSecondModulus = 4294944443U;

struct Matrix {
  unsigned row[3][3];
};

template <unsigned kModulus>
__HEDDLE_RANDOM unsigned dot(const unsigned (&row)[3], unsigned long long a, unsigned long long b,
                             unsigned long long c) {
  return static_cast<unsigned>((row[0] * a % kModulus + row[1] * b % kModulus + row[2] * c % kModulus) % kModulus);
}

/// Multiplies `s` by a power of `jump`.
template <unsigned kModulus>
__HEDDLE_RANDOM void advance(Matrix jump, unsigned long long power, unsigned (&s)[3]) {
  for (; power != 0; power >>= 1) {
    const unsigned old[3] = {s[0], s[1], s[2]};
    const Matrix m = jump;
    for (int i = 0; i < 3; ++i) {
      if (power & 1) s[i] = dot<kModulus>(m.row[i], old[0], old[1], old[2]);
      for (int j = 0; j < 3 && power > 1; ++j)
        jump.row[i][j] = dot<kModulus>(m.row[i], m.row[0][j], m.row[1][j], m.row[2][j]);
    }
  }
}

__HEDDLE_RANDOM void jump(const Matrix& first, const Matrix& second, unsigned long long times,
                          curandStateMRG32k3a* state) {
  advance<kFirstModulus>(first, times, state->s1);
  advance<kSecondModulus>(second, times, state->s2);
}

}  // namespace mrg
}  // namespace __heddle

__HEDDLE_RANDOM void skipahead(unsigned long long n, curandStateMRG32k3a* state) {
  __heddle::mrg::jump({{{0U, 1U, 0U}, {0U, 0U, 1U}, {4294156359U, 1403580U, 0U}}},
                      {{{0U, 1U, 0U}, {0U, 0U, 1U}, {4293573854U, 0U, 527612U}}}, n, state);
}

__HEDDLE_RANDOM void skipahead_subsequence(unsigned long long n, curandStateMRG32k3a* state) {
  __heddle::mrg::jump({{{82758667U, 1871391091U, 4127413238U},
                        {3672831523U, 69195019U, 1871391091U},
                        {3672091415U, 3528743235U, 69195019U}}},
                      {{{1511326704U, 3759209742U, 1610795712U},
                        {4292754251U, 1511326704U, 3889917532U},
                        {3859662829U, 4292754251U, 3708466080U}}},
                      n, state);
}

__HEDDLE_RANDOM void skipahead_sequence(unsigned long long n, curandStateMRG32k3a* state) {
  __heddle::mrg::jump({{{2427906178U, 3580155704U, 949770784U},
                        {226153695U, 1230515664U, 3580155704U},
                        {1988835001U, 986791581U, 1230515664U}}},
                      {{{1464411153U, 277697599U, 1610723613U},
                        {32183930U, 1464411153U, 1022607788U},
                        {2824425944U, 32183930U, 2093834863U}}},
                      n, state);
}

__HEDDLE_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                                 curandStateMRG32k3a* state) {
  const unsigned long long low = seed == 0 ? 1 : static_cast<unsigned>(seed) ^ 0x55555555U;
  const unsigned long long high = seed == 0 ? 1 : static_cast<unsigned>(seed >> 32) ^ 0xaaaaaaaaU;
  curandStateMRG32k3a seeded = {};
  for (int i = 0; i < 3; ++i) {
    seeded.s1[i] = static_cast<unsigned>(12345 * (i == 1 ? high : low) % __heddle::mrg::kFirstModulus);
    seeded.s2[i] = static_cast<unsigned>(12345 * (i == 1 ? low : high) % __heddle::mrg::kSecondModulus);
  }
  skipahead_subsequence(subsequence, &seeded);
  skipahead(offset, &seeded);
  *state = seeded;
}

/// A whole number from 1 to the first modulus.
__HEDDLE_RANDOM double curand_MRG32k3a(curandStateMRG32k3a* state) {
  skipahead(1, state);
  const double difference = static_cast<double>(state->s1[2]) - state->s2[2];
  return difference > 0 ? difference : difference + __heddle::mrg::kFirstModulus;
}

__HEDDLE_RANDOM unsigned curand(curandStateMRG32k3a* state) {
  return static_cast<unsigned>(curand_MRG32k3a(state) * 1.000000048662);  // Stretches it over all 32 bits.
}

__HEDDLE_RANDOM double curand_uniform_double(curandStateMRG32k3a* state) {
  return curand_MRG32k3a(state) * 2.3283065498378288e-10;
}

__HEDDLE_RANDOM float curand_uniform(curandStateMRG32k3a* state) {
  return static_cast<float>(curand_uniform_double(state));
}
