/* bfloat16: __nv_bfloat16 and __nv_bfloat162, for the host and the device. */
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#include "vector_functions.h"
#include "vector_types.h"

/* Programs count on getting __half with it. */
#include "cuda_fp16.h"

typedef struct __align__(2) {
  unsigned short x;
} __nv_bfloat16_raw;
typedef struct __align__(4) {
  unsigned short x, y;
} __nv_bfloat162_raw;

#ifdef __cplusplus

#include "heddle/narrow_formats.h"

#define __HEDDLE_ONE __nv_bfloat16
#define __HEDDLE_TWO __nv_bfloat162
#define __HEDDLE_ONE_RAW __nv_bfloat16_raw
#define __HEDDLE_TWO_RAW __nv_bfloat162_raw
#define __HEDDLE_OTHER __half
#define __HEDDLE_FORMAT __heddle::Brain
#define __HEDDLE_NAME(before, after) before##bfloat16##after
#define __HEDDLE_PTX_TYPE "bf16"
#define __HEDDLE_HAS_ATOMICS (__HEDDLE_ARCH >= 900)
#if !defined(__CUDA_NO_BFLOAT16_CONVERSIONS__)
#define __HEDDLE_IMPLICIT 1
#else
#define __HEDDLE_IMPLICIT 0
#endif
#if !defined(__CUDA_NO_BFLOAT16_OPERATORS__)
#define __HEDDLE_ONE_OPERATORS 1
#else
#define __HEDDLE_ONE_OPERATORS 0
#endif
#if !defined(__CUDA_NO_BFLOAT162_OPERATORS__)
#define __HEDDLE_TWO_OPERATORS 1
#else
#define __HEDDLE_TWO_OPERATORS 0
#endif

#include "heddle/narrow_types.def"
/* The functions need the types. */
#include "heddle/narrow_functions.def"

__HEDDLE_HOST_DEVICE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 value) { return {value, value}; }

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3F80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7F7F)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7F80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7FFF)

#endif
#endif
