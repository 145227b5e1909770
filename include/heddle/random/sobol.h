// One dimension of a Sobol sequence, in the order of the Gray code. A scrambled one starts from a constant.
#pragma once

#include "common.h"

namespace __heddle {

template <class Word>
struct SobolState {
  using Count = Word;
  Word i, x, c;  ///< The index of the next point, that point, and the first point.
  Word direction_vectors[8 * sizeof(Word)];
};

}  // namespace __heddle

typedef struct curandStateSobol32 : __heddle::SobolState<unsigned> {
} curandStateSobol32_t;
typedef struct curandStateSobol64 : __heddle::SobolState<unsigned long long> {
} curandStateSobol64_t;
typedef struct curandStateScrambledSobol32 : __heddle::SobolState<unsigned> {
} curandStateScrambledSobol32_t;
typedef struct curandStateScrambledSobol64 : __heddle::SobolState<unsigned long long> {
} curandStateScrambledSobol64_t;

template <class Word>
__HEDDLE_RANDOM void skipahead(typename __heddle::SobolState<Word>::Count n, __heddle::SobolState<Word>* state) {
  state->i += n;
  state->x = state->c;
  const Word* direction = state->direction_vectors;
  for (Word gray = state->i ^ (state->i >> 1); gray != 0; gray >>= 1, ++direction) {
    if (gray & 1) state->x ^= *direction;
  }
}

template <class Word>
__HEDDLE_RANDOM void curand_init(const Word* directions, typename __heddle::SobolState<Word>::Count scramble,
                                 typename __heddle::SobolState<Word>::Count offset, __heddle::SobolState<Word>* state) {
  for (unsigned bit = 0; bit < 8 * sizeof(Word); ++bit) state->direction_vectors[bit] = directions[bit];
  state->i = 0;
  state->c = scramble;
  skipahead(offset, state);
}

template <class Word>
__HEDDLE_RANDOM void curand_init(const Word* directions, typename __heddle::SobolState<Word>::Count offset,
                                 __heddle::SobolState<Word>* state) {
  curand_init(directions, 0, offset, state);
}

template <class Word>
__HEDDLE_RANDOM Word curand(__heddle::SobolState<Word>* state) {
  constexpr Word kTopBit = Word{1} << (8 * sizeof(Word) - 1);
  const Word point = state->x;
  state->x ^= state->direction_vectors[__builtin_ctzll(++state->i | kTopBit)];
  return point;
}

template <class Word>
__HEDDLE_RANDOM float curand_uniform(__heddle::SobolState<Word>* state) {
  return __heddle::unitFloat(static_cast<unsigned>(curand(state) >> (8 * sizeof(Word) - 32)));
}

__HEDDLE_RANDOM double curand_uniform_double(__heddle::SobolState<unsigned>* state) {
  return __heddle::unitDouble(curand(state));
}

__HEDDLE_RANDOM double curand_uniform_double(__heddle::SobolState<unsigned long long>* state) {
  return __heddle::unitDouble53(curand(state) >> 11);
}
