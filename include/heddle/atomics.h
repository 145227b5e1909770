// atomicAdd and its kin, for the device, the block (_block) and the system (_system).
#pragma once

#include <heddle/attributes.h>
#include <vector_types.h>

// Device scope goes through builtins, so that LLVM can name the address space. Its builtins for the other scopes lose
// the sign of min and max, so those are assembly.
#define __HEDDLE_SCOPED_ATOMIC(name, Value, instruction, reg)                                        \
  __HEDDLE_DEVICE Value name(Value* address, Value value) {                                          \
    Value old;                                                                                       \
    asm volatile(instruction " %0, [%1], %2;" : "=" reg(old) : "l"(address), reg(value) : "memory"); \
    return old;                                                                                      \
  }
#define __HEDDLE_ATOMIC(name, Value, operation, reg, builtin, Operand)                                          \
  __HEDDLE_REPLACEABLE __HEDDLE_DEVICE Value name(Value* address, Value value) {                                \
    return __builtin_bit_cast(                                                                                  \
        Value, __nvvm_atom_##builtin(reinterpret_cast<Operand*>(address), __builtin_bit_cast(Operand, value))); \
  }                                                                                                             \
  __HEDDLE_SCOPED_ATOMIC(name##_block, Value, "atom.cta." operation, reg)                                       \
  __HEDDLE_SCOPED_ATOMIC(name##_system, Value, "atom.sys." operation, reg)
#define __HEDDLE_BITWISE_ATOMIC(name, operation, builtin)                              \
  __HEDDLE_ATOMIC(name, int, operation ".b32", "r", builtin##_gen_i, int)              \
  __HEDDLE_ATOMIC(name, unsigned, operation ".b32", "r", builtin##_gen_i, int)         \
  __HEDDLE_ATOMIC(name, long long, operation ".b64", "l", builtin##_gen_ll, long long) \
  __HEDDLE_ATOMIC(name, unsigned long long, operation ".b64", "l", builtin##_gen_ll, long long)
#define __HEDDLE_ORDERING_ATOMIC(name, operation)                                         \
  __HEDDLE_ATOMIC(name, int, #operation ".s32", "r", operation##_gen_i, int)              \
  __HEDDLE_ATOMIC(name, unsigned, #operation ".u32", "r", operation##_gen_ui, unsigned)   \
  __HEDDLE_ATOMIC(name, long long, #operation ".s64", "l", operation##_gen_ll, long long) \
  __HEDDLE_ATOMIC(name, unsigned long long, #operation ".u64", "l", operation##_gen_ull, unsigned long long)

__HEDDLE_ATOMIC(atomicAdd, int, "add.s32", "r", add_gen_i, int)
__HEDDLE_ATOMIC(atomicAdd, unsigned, "add.u32", "r", add_gen_i, int)
__HEDDLE_ATOMIC(atomicAdd, unsigned long long, "add.u64", "l", add_gen_ll, long long)
__HEDDLE_ATOMIC(atomicAdd, float, "add.f32", "f", add_gen_f, float)
__HEDDLE_ATOMIC(atomicAdd, double, "add.f64", "d", add_gen_d, double)
__HEDDLE_ATOMIC(atomicInc, unsigned, "inc.u32", "r", inc_gen_ui, unsigned)
__HEDDLE_ATOMIC(atomicDec, unsigned, "dec.u32", "r", dec_gen_ui, unsigned)
__HEDDLE_ATOMIC(atomicExch, float, "exch.b32", "f", xchg_gen_i, int)
__HEDDLE_BITWISE_ATOMIC(atomicExch, "exch", xchg)
__HEDDLE_BITWISE_ATOMIC(atomicAnd, "and", and)
__HEDDLE_BITWISE_ATOMIC(atomicOr, "or", or)
__HEDDLE_BITWISE_ATOMIC(atomicXor, "xor", xor)
__HEDDLE_ORDERING_ATOMIC(atomicMin, min)
__HEDDLE_ORDERING_ATOMIC(atomicMax, max)

#define __HEDDLE_ATOMIC_SUB(suffix, Value)                               \
  __HEDDLE_DEVICE Value atomicSub##suffix(Value* address, Value value) { \
    return atomicAdd##suffix(address, static_cast<Value>(0U - value));   \
  }
__HEDDLE_ATOMIC_SUB(, int)
__HEDDLE_ATOMIC_SUB(, unsigned)
__HEDDLE_ATOMIC_SUB(_block, int)
__HEDDLE_ATOMIC_SUB(_block, unsigned)
__HEDDLE_ATOMIC_SUB(_system, int)
__HEDDLE_ATOMIC_SUB(_system, unsigned)

#define __HEDDLE_SCOPED_CAS(name, Value, instruction, reg)                  \
  __HEDDLE_DEVICE Value name(Value* address, Value expected, Value value) { \
    Value old;                                                              \
    asm volatile(instruction " %0, [%1], %2, %3;"                           \
                 : "=" reg(old)                                             \
                 : "l"(address), reg(expected), reg(value)                  \
                 : "memory");                                               \
    return old;                                                             \
  }
#define __HEDDLE_CAS(Value, type, reg)                                           \
  __HEDDLE_DEVICE Value atomicCAS(Value* address, Value expected, Value value) { \
    return __sync_val_compare_and_swap(address, expected, value);                \
  }                                                                              \
  __HEDDLE_SCOPED_CAS(atomicCAS_block, Value, "atom.cta.cas." type, reg)         \
  __HEDDLE_SCOPED_CAS(atomicCAS_system, Value, "atom.sys.cas." type, reg)
__HEDDLE_CAS(int, "b32", "r")
__HEDDLE_CAS(unsigned, "b32", "r")
__HEDDLE_CAS(unsigned long long, "b64", "l")
__HEDDLE_SCOPED_CAS(atomicCAS, unsigned short, "atom.cas.b16", "h")

// A vector is atomic element by element, not as a whole.
#define __HEDDLE_VECTOR_ATOMIC(name)                                                                  \
  __HEDDLE_REPLACEABLE __HEDDLE_DEVICE float2 name(float2* address, float2 value) {                   \
    return float2{name(&address->x, value.x), name(&address->y, value.y)};                            \
  }                                                                                                   \
  __HEDDLE_REPLACEABLE __HEDDLE_DEVICE float4 name(float4* address, float4 value) {                   \
    return float4{name(&address->x, value.x), name(&address->y, value.y), name(&address->z, value.z), \
                  name(&address->w, value.w)};                                                        \
  }
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
__HEDDLE_VECTOR_ATOMIC(atomicAdd)
__HEDDLE_VECTOR_ATOMIC(atomicAdd_block)
__HEDDLE_VECTOR_ATOMIC(atomicAdd_system)

namespace __heddle {
struct Halves {
  unsigned long long low, high;
};
template <class Value>
using IfOf128Bits =
    typename EnableIf<sizeof(Value) == 16 && alignof(Value) >= 16 && __is_trivially_copyable(Value), Value>::type;
}  // namespace __heddle

#define __HEDDLE_WIDE_ATOMIC(instruction, operands)                                                           \
  const auto a = __builtin_bit_cast(__heddle::Halves, first), b = __builtin_bit_cast(__heddle::Halves, last); \
  __heddle::Halves old;                                                                                       \
  asm volatile("{ .reg .b128 old, a, b; mov.b128 a, {%3, %4}; mov.b128 b, {%5, %6}; " instruction             \
               ".b128 old, [%2], " operands "; mov.b128 {%0, %1}, old; }"                                     \
               : "=l"(old.low), "=l"(old.high)                                                                \
               : "l"(address), "l"(a.low), "l"(a.high), "l"(b.low), "l"(b.high)                               \
               : "memory");                                                                                   \
  return __builtin_bit_cast(Value, old);
#define __HEDDLE_WIDE_ATOMICS(suffix, scope)                                                                \
  template <class Value>                                                                                    \
  __HEDDLE_DEVICE __heddle::IfOf128Bits<Value> atomicCAS##suffix(Value* address, Value first, Value last) { \
    __HEDDLE_WIDE_ATOMIC("atom" scope ".cas", "a, b")                                                       \
  }                                                                                                         \
  template <class Value>                                                                                    \
  __HEDDLE_DEVICE __heddle::IfOf128Bits<Value> atomicExch##suffix(Value* address, Value last) {             \
    const Value& first = last;                                                                              \
    __HEDDLE_WIDE_ATOMIC("atom" scope ".exch", "b")                                                         \
  }
__HEDDLE_WIDE_ATOMICS(, "")
__HEDDLE_WIDE_ATOMICS(_block, ".cta")
__HEDDLE_WIDE_ATOMICS(_system, ".sys")
#undef __HEDDLE_WIDE_ATOMICS
#undef __HEDDLE_WIDE_ATOMIC
#endif

#undef __HEDDLE_VECTOR_ATOMIC
#undef __HEDDLE_CAS
#undef __HEDDLE_SCOPED_CAS
#undef __HEDDLE_ATOMIC_SUB
#undef __HEDDLE_ORDERING_ATOMIC
#undef __HEDDLE_BITWISE_ATOMIC
#undef __HEDDLE_ATOMIC
#undef __HEDDLE_SCOPED_ATOMIC
