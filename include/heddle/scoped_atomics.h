// The __nv_atomic functions, which take a memory order and a scope. Each is a relaxed operation of the system's scope,
// with the fences around it that the order needs.
#pragma once

#include <heddle/atomics.h>
#include <heddle/clusters.h>
#include <heddle/synchronization.h>

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST,
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM,
};

__HEDDLE_DEVICE void __nv_atomic_thread_fence(int order, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  if (order == __NV_ATOMIC_RELAXED) return;
  if (scope == __NV_THREAD_SCOPE_SYSTEM) return __threadfence_system();
  if (scope <= __NV_THREAD_SCOPE_BLOCK) return __threadfence_block();
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if (scope == __NV_THREAD_SCOPE_CLUSTER) return __threadfence_cluster();
#endif
  __threadfence();
}

namespace __heddle {

/// Has the fences of a memory order at the two ends of its life.
struct Ordered {
  __HEDDLE_DEVICE Ordered(int order, int scope) : order(order), scope(scope) {
    if (order >= __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
  }
  __HEDDLE_DEVICE ~Ordered() {
    if (order != __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
  }
  int order, scope;
};

/// The type of this size that the atomic instructions have. No other type of 4 or 8 bytes has them all.
template <class Value>
using AtomicBits = Conditional<sizeof(Value) == 4, unsigned, unsigned long long>;
/// The same, for a minimum or a maximum.
template <class Value>
using AtomicOrdered =
    Conditional<__is_signed(Value), Conditional<sizeof(Value) == 4, int, long long>, AtomicBits<Value>>;
/// The same, for a sum.
template <class Value>
using AtomicNumber = Conditional<__is_floating_point(Value), Value, AtomicBits<Value>>;

}  // namespace __heddle

#define __HEDDLE_ORDER int order, int scope = __NV_THREAD_SCOPE_SYSTEM

template <class Value>
__HEDDLE_DEVICE Value __nv_atomic_load_n(const volatile Value* address, __HEDDLE_ORDER) {
  const __heddle::Ordered ordered(order, scope);
  return *address;
}
template <class Value>
__HEDDLE_DEVICE void __nv_atomic_store_n(volatile Value* address, __heddle::NotDeduced<Value> value, __HEDDLE_ORDER) {
  const __heddle::Ordered ordered(order, scope);
  *address = value;
}

#define __HEDDLE_FETCH(name, function, Operand, operand)                                                        \
  template <class Value>                                                                                        \
  __HEDDLE_DEVICE Value __nv_atomic_##name(Value* address, __heddle::NotDeduced<Value> value, __HEDDLE_ORDER) { \
    using Word = __heddle::Operand<Value>;                                                                      \
    const __heddle::Ordered ordered(order, scope);                                                              \
    return __heddle::bitCast<Value>(                                                                            \
        function##_system(reinterpret_cast<Word*>(address), operand __heddle::bitCast<Word>(value)));           \
  }
#define __HEDDLE_UPDATE(name, ...)                                                                             \
  __HEDDLE_FETCH(fetch_##name, __VA_ARGS__)                                                                    \
  template <class Value>                                                                                       \
  __HEDDLE_DEVICE void __nv_atomic_##name(Value* address, __heddle::NotDeduced<Value> value, __HEDDLE_ORDER) { \
    __nv_atomic_fetch_##name(address, value, order, scope);                                                    \
  }
__HEDDLE_FETCH(exchange_n, atomicExch, AtomicBits, +)
__HEDDLE_UPDATE(add, atomicAdd, AtomicNumber, +)
__HEDDLE_UPDATE(sub, atomicAdd, AtomicNumber, -)
__HEDDLE_UPDATE(and, atomicAnd, AtomicBits, +)
__HEDDLE_UPDATE(or, atomicOr, AtomicBits, +)
__HEDDLE_UPDATE(xor, atomicXor, AtomicBits, +)
__HEDDLE_UPDATE(min, atomicMin, AtomicOrdered, +)
__HEDDLE_UPDATE(max, atomicMax, AtomicOrdered, +)
#undef __HEDDLE_UPDATE
#undef __HEDDLE_FETCH

template <class Value>
__HEDDLE_DEVICE bool __nv_atomic_compare_exchange_n(Value* address, Value* expected, __heddle::NotDeduced<Value> value,
                                                    bool /*weak*/, int order, int /*orderOnFailure*/,
                                                    int scope = __NV_THREAD_SCOPE_SYSTEM) {
  using Word = __heddle::AtomicBits<Value>;
  const __heddle::Ordered ordered(order, scope);
  const Word wanted = __heddle::bitCast<Word>(*expected);
  const Word found = atomicCAS_system(reinterpret_cast<Word*>(address), wanted, __heddle::bitCast<Word>(value));
  if (found != wanted) *expected = __heddle::bitCast<Value>(found);
  return found == wanted;
}

// The forms that pass their values by pointer.
template <class Value>
__HEDDLE_DEVICE void __nv_atomic_load(const Value* address, Value* result, __HEDDLE_ORDER) {
  *result = __nv_atomic_load_n(address, order, scope);
}
template <class Value>
__HEDDLE_DEVICE void __nv_atomic_store(Value* address, const Value* value, __HEDDLE_ORDER) {
  __nv_atomic_store_n(address, *value, order, scope);
}
template <class Value>
__HEDDLE_DEVICE void __nv_atomic_exchange(Value* address, const Value* value, Value* result, __HEDDLE_ORDER) {
  *result = __nv_atomic_exchange_n(address, *value, order, scope);
}
template <class Value>
__HEDDLE_DEVICE bool __nv_atomic_compare_exchange(Value* address, Value* expected, const Value* value, bool weak,
                                                  int order, int orderOnFailure, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  return __nv_atomic_compare_exchange_n(address, expected, *value, weak, order, orderOnFailure, scope);
}
#undef __HEDDLE_ORDER
