/* IEEE half precision: __half and __half2, for the host and the device. */
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#include "vector_functions.h"
#include "vector_types.h"

typedef struct __align__(2) {
  unsigned short x;
} __half_raw;
typedef struct __align__(4) {
  unsigned short x, y;
} __half2_raw;

#ifdef __cplusplus

#include "heddle/narrow_formats.h"

#define __HEDDLE_ONE __half
#define __HEDDLE_TWO __half2
#define __HEDDLE_ONE_RAW __half_raw
#define __HEDDLE_TWO_RAW __half2_raw
#define __HEDDLE_OTHER __nv_bfloat16
#define __HEDDLE_FORMAT __heddle::Half
#define __HEDDLE_NAME(before, after) before##half##after
#define __HEDDLE_PTX_TYPE "f16"
#define __HEDDLE_HAS_ATOMICS (__HEDDLE_ARCH >= 700)
#if !defined(__CUDA_NO_HALF_CONVERSIONS__)
#define __HEDDLE_IMPLICIT 1
#else
#define __HEDDLE_IMPLICIT 0
#endif
#if !defined(__CUDA_NO_HALF_OPERATORS__)
#define __HEDDLE_ONE_OPERATORS 1
#else
#define __HEDDLE_ONE_OPERATORS 0
#endif
#if !defined(__CUDA_NO_HALF2_OPERATORS__)
#define __HEDDLE_TWO_OPERATORS 1
#else
#define __HEDDLE_TWO_OPERATORS 0
#endif

#include "heddle/narrow_types.def"
/* The functions need the types. */
#include "heddle/narrow_functions.def"

__HEDDLE_HOST_DEVICE __half2 __half2half2(__half value) { return {value, value}; }

#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif
typedef __half __nv_half;
typedef __half2 __nv_half2;
typedef __half nv_half;
typedef __half2 nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3C00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7BFF)
#define CUDART_INF_FP16 __ushort_as_half(0x7C00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7FFF)

#endif
#endif
