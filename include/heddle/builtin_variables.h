// threadIdx, blockIdx, blockDim, gridDim and warpSize. Each member is a property that reads a special register, which
// LLVM knows to be constant and small.
#pragma once

#include <heddle/attributes.h>
#include <vector_types.h>

#define __HEDDLE_COORDINATE(axis, reg)                \
  __declspec(property(get = __##axis)) unsigned axis; \
  static __HEDDLE_DEVICE unsigned __##axis() { return __nvvm_read_ptx_sreg_##reg##_##axis(); }

#define __HEDDLE_BUILTIN_VARIABLE(name, reg)                                      \
  struct __heddle_##name {                                                        \
    __HEDDLE_COORDINATE(x, reg)                                                   \
    __HEDDLE_COORDINATE(y, reg)                                                   \
    __HEDDLE_COORDINATE(z, reg)                                                   \
    __HEDDLE_DEVICE operator uint3() const { return uint3{__x(), __y(), __z()}; } \
    __HEDDLE_DEVICE operator dim3() const { return dim3(__x(), __y(), __z()); }   \
  };                                                                              \
  static constexpr __heddle_##name name __attribute__((nodebug)) = {};

__HEDDLE_BUILTIN_VARIABLE(threadIdx, tid)
__HEDDLE_BUILTIN_VARIABLE(blockIdx, ctaid)
__HEDDLE_BUILTIN_VARIABLE(blockDim, ntid)
__HEDDLE_BUILTIN_VARIABLE(gridDim, nctaid)
static constexpr int warpSize = 32;

#undef __HEDDLE_BUILTIN_VARIABLE
#undef __HEDDLE_COORDINATE
