/* The 6-bit storage formats E2M3 and E3M2. Each number has a byte to itself. */
#ifndef __CUDA_FP6_H__
#define __CUDA_FP6_H__
#define __CUDA_FP6_TYPES_EXIST__

#include "cuda_fp8.h"

typedef unsigned char __nv_fp6_storage_t;
typedef unsigned short __nv_fp6x2_storage_t;
typedef unsigned int __nv_fp6x4_storage_t;
typedef enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 } __nv_fp6_interpretation_t;

#ifdef __cplusplus

namespace __heddle {
using E2M3 = FiniteFormat<2, 3>;
using E3M2 = FiniteFormat<3, 2>;
__HEDDLE_HOST_DEVICE unsigned fp6FromDouble(double value, __nv_fp6_interpretation_t format, cudaRoundMode mode) {
  return format == __NV_E2M3 ? E2M3::fromDouble(value, mode) : E3M2::fromDouble(value, mode);
}
__HEDDLE_HOST_DEVICE float fp6ToFloat(unsigned bits, __nv_fp6_interpretation_t format) {
  return format == __NV_E2M3 ? E2M3::toFloat(bits) : E3M2::toFloat(bits);
}
}  // namespace __heddle

__HEDDLE_FINITE_CONVERSIONS(fp6, 8)
__HEDDLE_TINY_TYPES(fp6, 8, e2m3, __heddle::E2M3)
__HEDDLE_TINY_TYPES(fp6, 8, e3m2, __heddle::E3M2)

#endif
#endif
