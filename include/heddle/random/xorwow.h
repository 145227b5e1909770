// Marsaglia's XORWOW, the default generator: a 160-bit xorshift plus a counter. A sequence is 2^67 values long.
#pragma once

#include "common.h"

typedef struct curandStateXORWOW {
  unsigned d, v[5];
  __HEDDLE_SPARE_NORMALS
} curandStateXORWOW_t, curandState_t, curandState;

namespace __heddle {
namespace xorwow {

constexpr unsigned kCounterStep = 362437;

/// The xorshift's state, or a polynomial over GF(2) with the lowest coefficient first.
struct Bits {
  unsigned word[5];
};

__HEDDLE_RANDOM void step(unsigned (&v)[5]) {
  const unsigned t = v[0] ^ (v[0] >> 2);
  for (int i = 0; i < 4; ++i) v[i] = v[i + 1];
  v[4] ^= (v[4] << 4) ^ t ^ (t << 1);
}

/// Multiplies by x, modulo the step's characteristic polynomial.
__HEDDLE_RANDOM void timesX(unsigned (&p)[5]) {
  const Bits modulus = {{0x00060001U, 0x08610030U, 0x00062121U, 0x0f3c0035U, 0x00000f0eU}};
  const unsigned overflow = 0U - (p[4] >> 31);
  for (int i = 4; i >= 0; --i) p[i] = (p[i] << 1 | (i > 0 ? p[i - 1] >> 31 : 0)) ^ (modulus.word[i] & overflow);
}

/// p(f) applied to `start`, for a linear map f.
template <void (*kMap)(unsigned (&)[5])>
__HEDDLE_RANDOM Bits evaluate(Bits p, Bits start) {
  Bits sum = {};
  for (int term = 0; term < 160; ++term) {
    const unsigned present = 0U - (p.word[0] & 1);
    for (int i = 0; i < 5; ++i) {
      sum.word[i] ^= start.word[i] & present;
      p.word[i] = p.word[i] >> 1 | (i < 4 ? p.word[i + 1] << 31 : 0);
    }
    kMap(start.word);
  }
  return sum;
}

/// Takes `times` jumps. A jump of n steps is the polynomial x^n, so no table of matrices is needed.
__HEDDLE_RANDOM void jump(Bits polynomial, unsigned long long times, curandStateXORWOW* state) {
  Bits v = {{state->v[0], state->v[1], state->v[2], state->v[3], state->v[4]}};
  for (; times != 0; times >>= 1) {
    if (times & 1) v = evaluate<step>(polynomial, v);
    if (times > 1) polynomial = evaluate<timesX>(polynomial, polynomial);
  }
  for (int i = 0; i < 5; ++i) state->v[i] = v.word[i];
}

}  // namespace xorwow
}  // namespace __heddle

__HEDDLE_RANDOM void skipahead(unsigned long long n, curandStateXORWOW* state) {
  __heddle::xorwow::jump({{2}}, n, state);
  state->d += __heddle::xorwow::kCounterStep * static_cast<unsigned>(n);
}

__HEDDLE_RANDOM void skipahead_sequence(unsigned long long n, curandStateXORWOW* state) {
  __heddle::xorwow::jump({{0x26294934U, 0x77bbc248U, 0x1a87dad0U, 0x930052d4U, 0x947e6dd2U}}, n, state);  // x^(2^67)
}

__HEDDLE_RANDOM void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                                 curandStateXORWOW* state) {
  const unsigned low = (static_cast<unsigned>(seed) ^ 0xaad26b49U) * 1099087573U;
  const unsigned high = (static_cast<unsigned>(seed >> 32) ^ 0xf7dcefddU) * 2591861531U;
  curandStateXORWOW seeded = {6615241 + low + high,
                              {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
                              0,
                              0,
                              0,
                              0};
  skipahead_sequence(sequence, &seeded);
  skipahead(offset, &seeded);
  *state = seeded;
}

__HEDDLE_RANDOM unsigned curand(curandStateXORWOW* state) {
  __heddle::xorwow::step(state->v);
  state->d += __heddle::xorwow::kCounterStep;
  return state->v[4] + state->d;
}

__HEDDLE_RANDOM float curand_uniform(curandStateXORWOW* state) { return __heddle::unitFloat(curand(state)); }

__HEDDLE_RANDOM double curand_uniform_double(curandStateXORWOW* state) {
  const unsigned low = curand(state);
  return __heddle::unitDouble(low, curand(state));
}
