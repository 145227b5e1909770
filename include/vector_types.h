/* The short vectors (char1 to double4) and dim3. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include "host_defines.h"

/* X(name, element) for each family of vectors. */
#define HEDDLE_NARROW_VECTORS(X) \
  X(char, signed char)           \
  X(uchar, unsigned char) X(short, short) X(ushort, unsigned short) X(int, int) X(uint, unsigned int) X(float, float)
#define HEDDLE_WIDE_VECTORS(X) \
  X(long, long) X(ulong, unsigned long) X(longlong, long long) X(ulonglong, unsigned long long) X(double, double)

#define HEDDLE_VECTOR(name, element, alignment, ...)        \
  typedef struct __attribute__((aligned(alignment))) name { \
    element __VA_ARGS__;                                    \
  } name;

/* Two or four elements are aligned to their whole size, up to 16 bytes, so that one access moves them. */
#define HEDDLE_VECTORS_TO_3(name, element)                   \
  HEDDLE_VECTOR(name##1, element, sizeof(element), x)        \
  HEDDLE_VECTOR(name##2, element, 2 * sizeof(element), x, y) \
  HEDDLE_VECTOR(name##3, element, sizeof(element), x, y, z)
#define HEDDLE_NARROW_FAMILY(name, element) \
  HEDDLE_VECTORS_TO_3(name, element)        \
  HEDDLE_VECTOR(name##4, element, 4 * sizeof(element), x, y, z, w)
#define HEDDLE_WIDE_FAMILY(name, element)             \
  HEDDLE_VECTORS_TO_3(name, element)                  \
  HEDDLE_VECTOR(name##4, element, 16, x, y, z, w)     \
  HEDDLE_VECTOR(name##4_16a, element, 16, x, y, z, w) \
  HEDDLE_VECTOR(name##4_32a, element, 32, x, y, z, w)

HEDDLE_NARROW_VECTORS(HEDDLE_NARROW_FAMILY)
HEDDLE_WIDE_VECTORS(HEDDLE_WIDE_FAMILY)

#undef HEDDLE_VECTOR
#undef HEDDLE_VECTORS_TO_3
#undef HEDDLE_NARROW_FAMILY
#undef HEDDLE_WIDE_FAMILY

/* The mark of the vector helpers. Without debug lines of their own, reports name the line that uses them. */
#ifdef __CUDA__
#define HEDDLE_VECTOR_HELPER __host__ __device__ __attribute__((always_inline, nodebug))
#else
#define HEDDLE_VECTOR_HELPER
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#define HEDDLE_CONSTEXPR constexpr
#else
#define HEDDLE_CONSTEXPR
#endif

/* The size of a grid or a block. Dimensions that are left out are 1. */
typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
  HEDDLE_VECTOR_HELPER HEDDLE_CONSTEXPR dim3(unsigned int __x = 1, unsigned int __y = 1, unsigned int __z = 1)
      : x(__x), y(__y), z(__z) {}
  HEDDLE_VECTOR_HELPER HEDDLE_CONSTEXPR dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
#if __cplusplus >= 201103L
  HEDDLE_VECTOR_HELPER constexpr operator uint3() const { return uint3{x, y, z}; }
#else
  HEDDLE_VECTOR_HELPER operator uint3() const {
    const uint3 __v = {x, y, z};
    return __v;
  }
#endif
#endif
} dim3;

#endif
