// Philox 4x32-10 of Salmon and others: a keyed function of a 128-bit counter. A sequence is 2^66 values long.
#pragma once

#include "common.h"

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr;
  uint4 output;
  uint2 key;
  unsigned STATE;  ///< The word of `output` that comes next.
  __HEDDLE_SPARE_NORMALS
} curandStatePhilox4_32_10_t;

__HEDDLE_RANDOM uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
  for (int round = 0; round < 10; ++round) {
    const unsigned long long first = 0xd2511f53ULL * counter.x, second = 0xcd9e8d57ULL * counter.z;
    counter = make_uint4(static_cast<unsigned>(second >> 32) ^ counter.y ^ key.x, static_cast<unsigned>(second),
                         static_cast<unsigned>(first >> 32) ^ counter.w ^ key.y, static_cast<unsigned>(first));
    key = make_uint2(key.x + 0x9e3779b9U, key.y + 0xbb67ae85U);
  }
  return counter;
}

namespace __heddle {

__HEDDLE_RANDOM void advancePhilox(unsigned long long high, unsigned long long low, curandStatePhilox4_32_10* state) {
  const uint4 old = state->ctr;
  const unsigned long long newLow = (static_cast<unsigned long long>(old.y) << 32 | old.x) + low;
  const unsigned long long newHigh = (static_cast<unsigned long long>(old.w) << 32 | old.z) + high + (newLow < low);
  state->ctr = make_uint4(static_cast<unsigned>(newLow), static_cast<unsigned>(newLow >> 32),
                          static_cast<unsigned>(newHigh), static_cast<unsigned>(newHigh >> 32));
  state->output = curand_Philox4x32_10(state->ctr, state->key);
}

}  // namespace __heddle

__HEDDLE_RANDOM void skipahead(unsigned long long n, curandStatePhilox4_32_10* state) {
  const unsigned word = state->STATE + static_cast<unsigned>(n % 4);
  state->STATE = word % 4;
  __heddle::advancePhilox(0, n / 4 + word / 4, state);
}

__HEDDLE_RANDOM void skipahead_sequence(unsigned long long n, curandStatePhilox4_32_10* state) {
  __heddle::advancePhilox(n, 0, state);
}

__HEDDLE_RANDOM void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                                 curandStatePhilox4_32_10* state) {
  *state = {};
  state->key = make_uint2(static_cast<unsigned>(seed), static_cast<unsigned>(seed >> 32));
  state->STATE = static_cast<unsigned>(offset % 4);
  __heddle::advancePhilox(sequence, offset / 4, state);
}

__HEDDLE_RANDOM unsigned curand(curandStatePhilox4_32_10* state) {
  const uint4 words = state->output;
  const unsigned word = state->STATE;
  state->STATE = (word + 1) % 4;
  if (word == 3) __heddle::advancePhilox(0, 1, state);
  return word == 0 ? words.x : word == 1 ? words.y : word == 2 ? words.z : words.w;
}

__HEDDLE_RANDOM uint4 curand4(curandStatePhilox4_32_10* state) {
  const uint4 old = state->output;
  __heddle::advancePhilox(0, 1, state);
  const uint4 next = state->output;
  if (state->STATE == 1) return make_uint4(old.y, old.z, old.w, next.x);
  if (state->STATE == 2) return make_uint4(old.z, old.w, next.x, next.y);
  return state->STATE == 3 ? make_uint4(old.w, next.x, next.y, next.z) : old;
}

__HEDDLE_RANDOM float curand_uniform(curandStatePhilox4_32_10* state) { return __heddle::unitFloat(curand(state)); }

__HEDDLE_RANDOM double curand_uniform_double(curandStatePhilox4_32_10* state) {
  return __heddle::unitDouble(curand(state));
}

__HEDDLE_RANDOM float4 curand_uniform4(curandStatePhilox4_32_10* state) {
  const uint4 bits = curand4(state);
  return make_float4(__heddle::unitFloat(bits.x), __heddle::unitFloat(bits.y), __heddle::unitFloat(bits.z),
                     __heddle::unitFloat(bits.w));
}

__HEDDLE_RANDOM double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
  const uint4 bits = curand4(state);
  return make_double2(__heddle::unitDouble(bits.x, bits.y), __heddle::unitDouble(bits.z, bits.w));
}

__HEDDLE_RANDOM double4 curand_uniform4_double(curandStatePhilox4_32_10* state) {
  const double2 first = curand_uniform2_double(state), second = curand_uniform2_double(state);
  return make_double4(first.x, first.y, second.x, second.y);
}
