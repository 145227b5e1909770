// Which space a generic pointer is in, and conversions between generic pointers and addresses within a space.
#pragma once

#include <heddle/attributes.h>
#include <stddef.h>

#define __HEDDLE_ADDRESS_SPACE(predicate, name, builtin, number)                                         \
  __HEDDLE_DEVICE unsigned predicate(const void* pointer) { return __nvvm_isspacep_##builtin(pointer); } \
  __HEDDLE_DEVICE size_t __cvta_generic_to_##name(const void* pointer) {                                 \
    return (size_t)(const void __attribute__((address_space(number)))*)pointer;                          \
  }                                                                                                      \
  __HEDDLE_DEVICE void* __cvta_##name##_to_generic(size_t address) {                                     \
    return (void*)(void __attribute__((address_space(number)))*)address;                                 \
  }
__HEDDLE_ADDRESS_SPACE(__isGlobal, global, global, 1)
__HEDDLE_ADDRESS_SPACE(__isShared, shared, shared, 3)
__HEDDLE_ADDRESS_SPACE(__isConstant, constant, const, 4)
__HEDDLE_ADDRESS_SPACE(__isLocal, local, local, 5)
#undef __HEDDLE_ADDRESS_SPACE

__HEDDLE_DEVICE unsigned __isGridConstant(const void* pointer) {
  unsigned result;
  asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(result) : "l"(pointer));
  return result;
}

__HEDDLE_DEVICE size_t __cvta_generic_to_grid_constant(const void* pointer) {
  size_t address;
  asm("cvta.to.param.u64 %0, %1;" : "=l"(address) : "l"(pointer));
  return address;
}
__HEDDLE_DEVICE void* __cvta_grid_constant_to_generic(size_t address) {
  void* pointer;
  asm("cvta.param.u64 %0, %1;" : "=l"(pointer) : "l"(address));
  return pointer;
}

__HEDDLE_DEVICE unsigned __isCtaShared(const void* pointer) { return __isShared(pointer); }
__HEDDLE_DEVICE unsigned __isClusterShared(const void* pointer) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  return __nvvm_isspacep_shared_cluster(pointer);
#else
  return __isShared(pointer);
#endif
}

/// An undocumented name that CUTLASS and kernels derived from it use.
extern "C" __HEDDLE_DEVICE unsigned __nvvm_get_smem_pointer(void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}
