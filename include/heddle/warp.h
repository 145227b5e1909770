// Votes, shuffles, matches and reductions among the lanes of a warp.
#pragma once

#include <heddle/attributes.h>

__HEDDLE_DEVICE unsigned __activemask() {
  unsigned mask;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

__HEDDLE_DEVICE int __all_sync(unsigned mask, int predicate) { return __nvvm_vote_all_sync(mask, predicate); }
__HEDDLE_DEVICE int __any_sync(unsigned mask, int predicate) { return __nvvm_vote_any_sync(mask, predicate); }
__HEDDLE_DEVICE int __uni_sync(unsigned mask, int predicate) { return __nvvm_vote_uni_sync(mask, predicate); }
__HEDDLE_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) {
  return __nvvm_vote_ballot_sync(mask, predicate);
}

// The spellings from before CUDA 9 act on the lanes that are here.
__HEDDLE_REPLACEABLE __HEDDLE_DEVICE int __all(int predicate) { return __all_sync(__activemask(), predicate); }
__HEDDLE_REPLACEABLE __HEDDLE_DEVICE int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__HEDDLE_REPLACEABLE __HEDDLE_DEVICE unsigned __ballot(int predicate) {
  return __ballot_sync(__activemask(), predicate);
}

// The instruction's last operand holds the segment mask above the bound on the source lane.
#define __HEDDLE_SHUFFLE(name, mode, Lane, bound)                                                               \
  __HEDDLE_DEVICE int name##_sync(unsigned mask, int value, Lane lane, int width = 32) {                        \
    return __nvvm_shfl_sync_##mode##_i32(mask, value, lane, (32 - width) << 8 | bound);                         \
  }                                                                                                             \
  __HEDDLE_DEVICE float name##_sync(unsigned mask, float value, Lane lane, int width = 32) {                    \
    return __nvvm_shfl_sync_##mode##_f32(mask, value, lane, (32 - width) << 8 | bound);                         \
  }                                                                                                             \
  __HEDDLE_DEVICE long long name##_sync(unsigned mask, long long value, Lane lane, int width = 32) {            \
    const unsigned low = name##_sync(mask, static_cast<int>(value), lane, width);                               \
    const unsigned high = name##_sync(mask, static_cast<int>(value >> 32), lane, width);                        \
    return static_cast<unsigned long long>(high) << 32 | low;                                                   \
  }                                                                                                             \
  __HEDDLE_SHUFFLE_AS(name, Lane, unsigned, int)                                                                \
  __HEDDLE_SHUFFLE_AS(name, Lane, long, long long)                                                              \
  __HEDDLE_SHUFFLE_AS(name, Lane, unsigned long, long long)                                                     \
  __HEDDLE_SHUFFLE_AS(name, Lane, unsigned long long, long long)                                                \
  __HEDDLE_SHUFFLE_AS(name, Lane, double, long long)                                                            \
  template <class Value>                                                                                        \
  __HEDDLE_DEVICE auto name(Value value, Lane lane, int width = 32) -> decltype(name##_sync(0U, value, lane)) { \
    return name##_sync(__activemask(), value, lane, width);                                                     \
  }
#define __HEDDLE_SHUFFLE_AS(name, Lane, Value, Bits)                                                   \
  __HEDDLE_DEVICE Value name##_sync(unsigned mask, Value value, Lane lane, int width = 32) {           \
    return __builtin_bit_cast(Value, name##_sync(mask, __builtin_bit_cast(Bits, value), lane, width)); \
  }
__HEDDLE_SHUFFLE(__shfl, idx, int, 31)
__HEDDLE_SHUFFLE(__shfl_up, up, unsigned, 0)
__HEDDLE_SHUFFLE(__shfl_down, down, unsigned, 31)
__HEDDLE_SHUFFLE(__shfl_xor, bfly, int, 31)
#undef __HEDDLE_SHUFFLE_AS
#undef __HEDDLE_SHUFFLE

#define __HEDDLE_MATCH(Value, Bits, width)                                                  \
  __HEDDLE_DEVICE unsigned __match_any_sync(unsigned mask, Value value) {                   \
    return __nvvm_match_any_sync_i##width(mask, __builtin_bit_cast(Bits, value));           \
  }                                                                                         \
  __HEDDLE_DEVICE unsigned __match_all_sync(unsigned mask, Value value, int* equal) {       \
    return __nvvm_match_all_sync_i##width##p(mask, __builtin_bit_cast(Bits, value), equal); \
  }
__HEDDLE_MATCH(int, unsigned, 32)
__HEDDLE_MATCH(unsigned, unsigned, 32)
__HEDDLE_MATCH(float, unsigned, 32)
__HEDDLE_MATCH(long, long, 64)
__HEDDLE_MATCH(unsigned long, long, 64)
__HEDDLE_MATCH(long long, long, 64)
__HEDDLE_MATCH(unsigned long long, long, 64)
__HEDDLE_MATCH(double, long, 64)
#undef __HEDDLE_MATCH

#define __HEDDLE_REDUCE(name, Value, operation)                              \
  __HEDDLE_DEVICE Value __reduce_##name##_sync(unsigned mask, Value value) { \
    return __nvvm_redux_sync_##operation(value, mask);                       \
  }
__HEDDLE_REDUCE(add, int, add)
__HEDDLE_REDUCE(min, int, min)
__HEDDLE_REDUCE(max, int, max)
__HEDDLE_REDUCE(add, unsigned, add)
__HEDDLE_REDUCE(min, unsigned, umin)
__HEDDLE_REDUCE(max, unsigned, umax)
__HEDDLE_REDUCE(and, unsigned, and)
__HEDDLE_REDUCE(or, unsigned, or)
__HEDDLE_REDUCE(xor, unsigned, xor)
#undef __HEDDLE_REDUCE
