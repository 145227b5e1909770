// The operators of reductions and scans, and the instructions and atomic operations that match them.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define __HEDDLE_REDUCE_WORDS(Operator, name, Value, Word)                           \
  __HEDDLE_DEVICE Value reduceAtOnce(unsigned lanes, Value value, Operator<Value>) { \
    return __reduce_##name##_sync(lanes, static_cast<Word>(value));                  \
  }
#else
#define __HEDDLE_REDUCE_WORDS(Operator, name, Value, Word)
#endif

#define __HEDDLE_OPERATOR(Operator, name, Signed, result)                        \
  template <class Value>                                                         \
  struct Operator {                                                              \
    __HEDDLE_DEVICE Value operator()(Value a, Value b) const { return result; }  \
  };                                                                             \
  namespace details {                                                            \
  template <class Atomic, class Value, class Operand>                            \
  __HEDDLE_DEVICE Value update(Atomic& target, Value value, Operator<Operand>) { \
    return target.fetch_##name(value, Relaxed{});                                \
  }                                                                              \
  __HEDDLE_REDUCE_WORDS(Operator, name, int, Signed)                             \
  __HEDDLE_REDUCE_WORDS(Operator, name, unsigned, unsigned)                      \
  }

namespace details {

/// libcu++'s memory_order_relaxed, named without including that library.
struct Relaxed {
  template <class Order, class = typename __heddle::EnableIf<__is_enum(Order)>::type>
  __HEDDLE_DEVICE operator Order() const {
    return Order{};
  }
};

template <class Atomic, class Value, class Operator>
__HEDDLE_DEVICE Value update(Atomic& target, Value value, Operator combine) {
  auto old = target.load(Relaxed{});
  while (!target.compare_exchange_weak(old, combine(old, value), Relaxed{})) {
  }
  return old;
}

}  // namespace details

// Unlike their namesakes in std, less and greater give a value: the minimum and the maximum.
__HEDDLE_OPERATOR(plus, add, int, a + b)
__HEDDLE_OPERATOR(less, min, int, b < a ? b : a)
__HEDDLE_OPERATOR(greater, max, int, a < b ? b : a)
__HEDDLE_OPERATOR(bit_and, and, unsigned, a& b)
__HEDDLE_OPERATOR(bit_or, or, unsigned, a | b)
__HEDDLE_OPERATOR(bit_xor, xor, unsigned, a ^ b)
#undef __HEDDLE_OPERATOR
#undef __HEDDLE_REDUCE_WORDS

}  // namespace cooperative_groups
