/* The 4-bit storage format E2M1. */
#ifndef __CUDA_FP4_H__
#define __CUDA_FP4_H__
#define __CUDA_FP4_TYPES_EXIST__

#include "cuda_fp6.h"

typedef unsigned char __nv_fp4_storage_t;
typedef unsigned char __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp4x4_storage_t;
typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;

#ifdef __cplusplus

namespace __heddle {
using E2M1 = FiniteFormat<2, 1>;
__HEDDLE_HOST_DEVICE unsigned fp4FromDouble(double value, __nv_fp4_interpretation_t, cudaRoundMode mode) {
  return E2M1::fromDouble(value, mode);
}
__HEDDLE_HOST_DEVICE float fp4ToFloat(unsigned bits, __nv_fp4_interpretation_t) { return E2M1::toFloat(bits); }
}  // namespace __heddle

__HEDDLE_FINITE_CONVERSIONS(fp4, 4)
__HEDDLE_TINY_TYPES(fp4, 4, e2m1, __heddle::E2M1)

#endif
#endif
