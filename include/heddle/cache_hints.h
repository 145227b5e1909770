// Loads and stores of global memory that say how to cache: __ldg, __ldcs, __stcs and the rest. A value of any type
// moves as one access of its size.
#pragma once

#include <heddle/address_spaces.h>
#include <heddle/attributes.h>

namespace __heddle {

using Words4 = unsigned __attribute__((ext_vector_type(4)));

/// The type in which a value of this size travels.
template <size_t Bytes>
struct Carrier;
#define __HEDDLE_CARRIER(Bits, builtin)                                                                        \
  template <>                                                                                                  \
  struct Carrier<sizeof(Bits)> {                                                                               \
    using type = Bits;                                                                                         \
    static __HEDDLE_DEVICE Bits readOnly(const void* from) { return builtin(static_cast<const Bits*>(from)); } \
  };
__HEDDLE_CARRIER(unsigned char, __nvvm_ldg_uc)
__HEDDLE_CARRIER(unsigned short, __nvvm_ldg_us)
__HEDDLE_CARRIER(unsigned, __nvvm_ldg_ui)
__HEDDLE_CARRIER(unsigned long long, __nvvm_ldg_ull)
__HEDDLE_CARRIER(Words4, __nvvm_ldg_ui4)
#undef __HEDDLE_CARRIER

}  // namespace __heddle

template <class Value>
__HEDDLE_DEVICE Value __ldg(const Value* address) {
  return __heddle::bitCast<Value>(__heddle::Carrier<sizeof(Value)>::readOnly(address));
}
__HEDDLE_DEVICE float __ldg(const float* address) { return __nvvm_ldg_f(address); }
__HEDDLE_DEVICE double __ldg(const double* address) { return __nvvm_ldg_d(address); }

/// What cuda::annotated_ptr calls. The property is a hint to the L2 cache, and is dropped.
__HEDDLE_DEVICE void* __nv_associate_access_property(const void* pointer, unsigned long long /*property*/) {
  return const_cast<void*>(pointer);
}

#define __HEDDLE_LOAD_AS(hint, Bits, Register, type, reg)                                           \
  __HEDDLE_DEVICE void load_##hint(size_t address, Bits& bits) {                                    \
    Register loaded;                                                                                \
    asm volatile("ld.global." #hint type " %0, [%1];" : "=" reg(loaded) : "l"(address) : "memory"); \
    bits = static_cast<Bits>(loaded);                                                               \
  }
#define __HEDDLE_LOAD(hint)                                                   \
  namespace __heddle {                                                        \
  __HEDDLE_LOAD_AS(hint, unsigned char, unsigned short, ".u8", "h")           \
  __HEDDLE_LOAD_AS(hint, unsigned short, unsigned short, ".u16", "h")         \
  __HEDDLE_LOAD_AS(hint, unsigned, unsigned, ".u32", "r")                     \
  __HEDDLE_LOAD_AS(hint, unsigned long long, unsigned long long, ".u64", "l") \
  __HEDDLE_DEVICE void load_##hint(size_t address, Words4& bits) {            \
    unsigned x, y, z, w;                                                      \
    asm volatile("ld.global." #hint ".v4.u32 {%0, %1, %2, %3}, [%4];"         \
                 : "=r"(x), "=r"(y), "=r"(z), "=r"(w)                         \
                 : "l"(address)                                               \
                 : "memory");                                                 \
    bits = Words4{x, y, z, w};                                                \
  }                                                                           \
  }                                                                           \
  template <class Value>                                                      \
  __HEDDLE_DEVICE Value __ld##hint(const Value* address) {                    \
    typename __heddle::Carrier<sizeof(Value)>::type bits;                     \
    __heddle::load_##hint(__cvta_generic_to_global(address), bits);           \
    return __heddle::bitCast<Value>(bits);                                    \
  }
__HEDDLE_LOAD(ca)
__HEDDLE_LOAD(cg)
__HEDDLE_LOAD(cs)
__HEDDLE_LOAD(lu)
__HEDDLE_LOAD(cv)
#undef __HEDDLE_LOAD
#undef __HEDDLE_LOAD_AS

#define __HEDDLE_STORE_AS(hint, Bits, Register, type, reg)                                                          \
  __HEDDLE_DEVICE void store_##hint(size_t address, Bits bits) {                                                    \
    asm volatile("st.global." #hint type " [%0], %1;" ::"l"(address), reg(static_cast<Register>(bits)) : "memory"); \
  }
#define __HEDDLE_STORE(hint)                                                                                    \
  namespace __heddle {                                                                                          \
  __HEDDLE_STORE_AS(hint, unsigned char, unsigned short, ".u8", "h")                                            \
  __HEDDLE_STORE_AS(hint, unsigned short, unsigned short, ".u16", "h")                                          \
  __HEDDLE_STORE_AS(hint, unsigned, unsigned, ".u32", "r")                                                      \
  __HEDDLE_STORE_AS(hint, unsigned long long, unsigned long long, ".u64", "l")                                  \
  __HEDDLE_DEVICE void store_##hint(size_t address, Words4 bits) {                                              \
    asm volatile("st.global." #hint ".v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(bits.x), "r"(bits.y), \
                 "r"(bits.z), "r"(bits.w)                                                                       \
                 : "memory");                                                                                   \
  }                                                                                                             \
  }                                                                                                             \
  template <class Value>                                                                                        \
  __HEDDLE_DEVICE void __st##hint(Value* address, __heddle::NotDeduced<Value> value) {                          \
    using Bits = typename __heddle::Carrier<sizeof(Value)>::type;                                               \
    __heddle::store_##hint(__cvta_generic_to_global(address), __heddle::bitCast<Bits>(value));                  \
  }
__HEDDLE_STORE(wb)
__HEDDLE_STORE(cg)
__HEDDLE_STORE(cs)
__HEDDLE_STORE(wt)
#undef __HEDDLE_STORE
#undef __HEDDLE_STORE_AS
