// Atomic functions: those of OpenCL C 1.2, and C11's. PTX's atomics are relaxed, so any order comes from fences.
#include "builtins.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define RELAXED(op) __atomic_fetch_##op(p, x, __ATOMIC_RELAXED)

#define OLD_ATOMICS(prefix, Space, T)                                                                          \
  BUILTIN T prefix##_add(volatile Space T* p, T x) { return RELAXED(add); }                                    \
  BUILTIN T prefix##_sub(volatile Space T* p, T x) { return prefix##_add(p, -x); }                             \
  BUILTIN T prefix##_inc(volatile Space T* p) { return prefix##_add(p, (T)1); }                                \
  BUILTIN T prefix##_dec(volatile Space T* p) { return prefix##_add(p, (T)-1); }                               \
  BUILTIN T prefix##_min(volatile Space T* p, T x) { return RELAXED(min); }                                    \
  BUILTIN T prefix##_max(volatile Space T* p, T x) { return RELAXED(max); }                                    \
  BUILTIN T prefix##_and(volatile Space T* p, T x) { return RELAXED(and); }                                    \
  BUILTIN T prefix##_or(volatile Space T* p, T x) { return RELAXED(or); }                                      \
  BUILTIN T prefix##_xor(volatile Space T* p, T x) { return RELAXED(xor); }                                    \
  BUILTIN T prefix##_xchg(volatile Space T* p, T x) { return __atomic_exchange_n(p, x, __ATOMIC_RELAXED); }    \
  BUILTIN T prefix##_cmpxchg(volatile Space T* p, T expected, T x) { return __sync_val_compare_and_swap(p, expected, x); }

HELPER void fence(memory_order order, memory_scope scope) {
  if (order == memory_order_relaxed || scope == memory_scope_work_item) return;
  if (scope == memory_scope_work_group || scope == memory_scope_sub_group) {
    __nvvm_membar_cta();
  } else {
    __nvvm_membar_gl();
  }
}
HELPER void fenceBefore(memory_order order, memory_scope scope) {
  if (order != memory_order_acquire) fence(order, scope);
}
HELPER void fenceAfter(memory_order order, memory_scope scope) {
  if (order != memory_order_release) fence(order, scope);
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  fence(order, scope);
}

#define LIST(...) __VA_ARGS__

/// The forms of an operation that leave out the scope, or the order too.
#define SHORT_FORMS(R, name, parameters, arguments)                  \
  BUILTIN R name##_explicit(LIST parameters, memory_order order) {     \
    return name##_explicit(LIST arguments, order, memory_scope_device); \
  }                                                                  \
  BUILTIN R name(LIST parameters) { return name##_explicit(LIST arguments, memory_order_seq_cst); }

#define ORDERED(R, name, parameters, arguments, operation)                          \
  BUILTIN R name##_explicit(LIST parameters, memory_order order, memory_scope scope) { \
    fenceBefore(order, scope);                                                      \
    const R result = operation;                                                     \
    fenceAfter(order, scope);                                                       \
    return result;                                                                  \
  }                                                                                 \
  SHORT_FORMS(R, name, parameters, arguments)

#define COMPARE(name, Space, Other, T, Bits)                                                                       \
  BUILTIN bool name##_explicit(volatile Space atomic_##T* p, Other T* expected, T x, memory_order order,           \
                               memory_order failure, memory_scope scope) {                                         \
    const Bits wanted = as_##Bits(*expected);                                                                      \
    fenceBefore(order, scope);                                                                                     \
    const Bits found = atom_cmpxchg((volatile Space Bits*)p, wanted, as_##Bits(x));                                \
    fenceAfter(order, scope);                                                                                      \
    if (found != wanted) *expected = as_##T(found);                                                                \
    return found == wanted;                                                                                        \
  }                                                                                                                \
  BUILTIN bool name##_explicit(volatile Space atomic_##T* p, Other T* expected, T x, memory_order order,           \
                               memory_order failure) {                                                             \
    return name##_explicit(p, expected, x, order, failure, memory_scope_device);                                   \
  }                                                                                                                \
  BUILTIN bool name(volatile Space atomic_##T* p, Other T* expected, T x) {                                        \
    return name##_explicit(p, expected, x, memory_order_seq_cst, memory_order_seq_cst);                            \
  }
#define COMPARES(name, Space, T, Bits) \
  COMPARE(name, Space, private, T, Bits) COMPARE(name, Space, global, T, Bits) COMPARE(name, Space, local, T, Bits)

#define ACCESSES(Space, T, Bits)                                                                                 \
  BUILTIN void atomic_init(volatile Space atomic_##T* p, T x) { *(Space T*)p = x; }                              \
  ORDERED(T, atomic_load, (volatile Space atomic_##T * p), (p), *(volatile Space T*)p)                           \
  ORDERED(T, atomic_exchange, (volatile Space atomic_##T * p, T x), (p, x),                                      \
          as_##T(atom_xchg((volatile Space Bits*)p, as_##Bits(x))))                                              \
  BUILTIN void atomic_store_explicit(volatile Space atomic_##T* p, T x, memory_order order, memory_scope scope) { \
    atomic_exchange_explicit(p, x, order, scope);                                                                \
  }                                                                                                              \
  SHORT_FORMS(void, atomic_store, (volatile Space atomic_##T * p, T x), (p, x))                                  \
  COMPARES(atomic_compare_exchange_strong, Space, T, Bits)                                                       \
  COMPARES(atomic_compare_exchange_weak, Space, T, Bits)

#define FETCH(Space, T, op) \
  ORDERED(T, atomic_fetch_##op, (volatile Space atomic_##T * p, T x), (p, x), atom_##op((volatile Space T*)p, x))

#define INTEGER(Space, T)                                                          \
  OLD_ATOMICS(atom, Space, T)                                                      \
  ACCESSES(Space, T, T)                                                            \
  FETCH(Space, T, add) FETCH(Space, T, sub) FETCH(Space, T, min) FETCH(Space, T, max) \
  FETCH(Space, T, and) FETCH(Space, T, or) FETCH(Space, T, xor)

#define IN_SPACE(Space)                                                                                           \
  OLD_ATOMICS(atomic, Space, int)                                                                                 \
  OLD_ATOMICS(atomic, Space, uint)                                                                                \
  BUILTIN float atomic_xchg(volatile Space float* p, float x) {                                                   \
    return as_float(atomic_xchg((volatile Space int*)p, as_int(x)));                                              \
  }                                                                                                               \
  INTEGER(Space, int) INTEGER(Space, uint) INTEGER(Space, long) INTEGER(Space, ulong)                             \
  ACCESSES(Space, float, int) ACCESSES(Space, double, long)                                                       \
  ORDERED(bool, atomic_flag_test_and_set, (volatile Space atomic_flag * p), (p), atom_xchg((volatile Space int*)p, 1)) \
  BUILTIN void atomic_flag_clear_explicit(volatile Space atomic_flag* p, memory_order order, memory_scope scope) { \
    atomic_store_explicit(p, 0, order, scope);                                                                    \
  }                                                                                                               \
  SHORT_FORMS(void, atomic_flag_clear, (volatile Space atomic_flag * p), (p))

IN_SPACE(global)
IN_SPACE(local)
// The generic pointers of OpenCL C 2.0 have the same symbols as private ones.
IN_SPACE(private)
