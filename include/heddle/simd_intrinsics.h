// Arithmetic on the two halves or the four bytes of a word, and the three-way minima and maxima of dynamic programming.
#pragma once

#include <heddle/attributes.h>
#include <heddle/math_overloads.h>

namespace __heddle {

template <class Part>
__HEDDLE_HOST_DEVICE int saturate(int value) {
  constexpr bool kSigned = static_cast<Part>(-1) < 0;
  constexpr int kMost = (1 << (8 * sizeof(Part) - kSigned)) - 1;
  constexpr int kLeast = kSigned ? -kMost - 1 : 0;
  return value < kLeast ? kLeast : (value > kMost ? kMost : value);
}

template <class Part>
__HEDDLE_HOST_DEVICE unsigned truncated(int value) {
  return value & ~0U >> (32 - 8 * sizeof(Part));
}

}  // namespace __heddle

// `result` is an expression in the parts a and b. Unused templates cost little to compile.
#define __HEDDLE_EACH_PART(name, PartType, placed, parameters, second)           \
  template <class Part = PartType>                                               \
  __HEDDLE_HOST_DEVICE unsigned name parameters {                                \
    unsigned word = 0;                                                           \
    for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Part)) {            \
      const auto a = static_cast<Part>(left >> shift);                           \
      const auto b __attribute__((unused)) = static_cast<Part>(second >> shift); \
      word += placed;                                                            \
    }                                                                            \
    return word;                                                                 \
  }
#define __HEDDLE_PARTWISE(name, sign, placed, ...)                  \
  __HEDDLE_EACH_PART(__v##name##2, sign short, placed, __VA_ARGS__) \
  __HEDDLE_EACH_PART(__v##name##4, sign char, placed, __VA_ARGS__)
#define __HEDDLE_UNARY(name, result) \
  __HEDDLE_PARTWISE(name, signed, __heddle::truncated<Part>(result) << shift, (unsigned left), 0)
#define __HEDDLE_BINARY(name, sign, result) \
  __HEDDLE_PARTWISE(name, sign, __heddle::truncated<Part>(result) << shift, (unsigned left, unsigned right), right)
#define __HEDDLE_COMPARISON(name, sign, holds) \
  __HEDDLE_BINARY(set##name, sign, holds) __HEDDLE_BINARY(cmp##name, sign, -(holds))
#define __HEDDLE_SIGNED_OR_NOT(letter, sign)                                                          \
  __HEDDLE_BINARY(add##letter##s, sign, __heddle::saturate<Part>(a + b))                              \
  __HEDDLE_BINARY(sub##letter##s, sign, __heddle::saturate<Part>(a - b))                              \
  __HEDDLE_BINARY(absdiff##letter, sign, a < b ? b - a : a - b)                                       \
  __HEDDLE_BINARY(avg##letter, sign, (a + b + (a + b >= 0)) >> 1)                                     \
  __HEDDLE_BINARY(min##letter, sign, a < b ? a : b)                                                   \
  __HEDDLE_BINARY(max##letter, sign, a < b ? b : a)                                                   \
  __HEDDLE_PARTWISE(sad##letter, sign, a < b ? b - a : a - b, (unsigned left, unsigned right), right) \
  __HEDDLE_COMPARISON(lt##letter, sign, a < b)                                                        \
  __HEDDLE_COMPARISON(le##letter, sign, a <= b)                                                       \
  __HEDDLE_COMPARISON(gt##letter, sign, a > b)                                                        \
  __HEDDLE_COMPARISON(ge##letter, sign, a >= b)

__HEDDLE_UNARY(abs, a < 0 ? -a : a)
__HEDDLE_UNARY(absss, __heddle::saturate<Part>(a < 0 ? -a : a))
__HEDDLE_UNARY(neg, -a)
__HEDDLE_UNARY(negss, __heddle::saturate<Part>(-a))
__HEDDLE_BINARY(add, unsigned, a + b)
__HEDDLE_BINARY(sub, unsigned, a - b)
__HEDDLE_BINARY(haddu, unsigned, (a + b) >> 1)
__HEDDLE_COMPARISON(eq, unsigned, a == b)
__HEDDLE_COMPARISON(ne, unsigned, a != b)
__HEDDLE_SIGNED_OR_NOT(s, signed)
__HEDDLE_SIGNED_OR_NOT(u, unsigned)

#undef __HEDDLE_SIGNED_OR_NOT
#undef __HEDDLE_COMPARISON
#undef __HEDDLE_BINARY
#undef __HEDDLE_UNARY
#undef __HEDDLE_PARTWISE
#undef __HEDDLE_EACH_PART

// With _relu the result is at least zero. The b forms also tell whether the first operand won or tied.
#define __HEDDLE_DPX __HEDDLE_REPLACEABLE __HEDDLE_HOST_DEVICE
#define __HEDDLE_THREE_WAY(which, type, Word, pick, add)                                          \
  __HEDDLE_DPX Word __vi##which##3_##type(Word a, Word b, Word c) { return pick(pick(a, b), c); } \
  __HEDDLE_DPX Word __viadd##which##_##type(Word a, Word b, Word c) { return pick(static_cast<Word>(add), c); }
#define __HEDDLE_RECTIFIED(which, type, Word, pick, greater)                                       \
  __HEDDLE_DPX Word __vi##which##_##type##_relu(Word a, Word b) { return greater(pick(a, b), 0); } \
  __HEDDLE_DPX Word __vi##which##3_##type##_relu(Word a, Word b, Word c) {                         \
    return greater(__vi##which##3_##type(a, b, c), 0);                                             \
  }                                                                                                \
  __HEDDLE_DPX Word __viadd##which##_##type##_relu(Word a, Word b, Word c) {                       \
    return greater(__viadd##which##_##type(a, b, c), 0);                                           \
  }
#define __HEDDLE_EXTREME(which, letter, Word)                                                          \
  __HEDDLE_THREE_WAY(which, letter##32, Word, which, 0U + a + b)                                       \
  __HEDDLE_THREE_WAY(which, letter##16x2, unsigned, __v##which##letter##2, __vadd2(a, b))              \
  __HEDDLE_DPX Word __vib##which##_##letter##32(Word a, Word b, bool* first) {                         \
    return *first = which(a, b) == a, which(a, b);                                                     \
  }                                                                                                    \
  __HEDDLE_DPX unsigned __vib##which##_##letter##16x2(unsigned a, unsigned b, bool* high, bool* low) { \
    const unsigned result = __v##which##letter##2(a, b);                                               \
    *high = (result ^ a) >> 16 == 0;                                                                   \
    *low = (result ^ a) << 16 == 0;                                                                    \
    return result;                                                                                     \
  }
#define __HEDDLE_EXTREMES(which)                  \
  __HEDDLE_EXTREME(which, s, int)                 \
  __HEDDLE_EXTREME(which, u, unsigned)            \
  __HEDDLE_RECTIFIED(which, s32, int, which, max) \
  __HEDDLE_RECTIFIED(which, s16x2, unsigned, __v##which##s2, __vmaxs2)
__HEDDLE_EXTREMES(min)
__HEDDLE_EXTREMES(max)

#undef __HEDDLE_EXTREMES
#undef __HEDDLE_EXTREME
#undef __HEDDLE_RECTIFIED
#undef __HEDDLE_THREE_WAY
#undef __HEDDLE_DPX
