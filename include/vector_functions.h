/* make_float4 and its kin. */
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#define HEDDLE_MAKE(type, parameters, ...)                             \
  static __inline__ HEDDLE_VECTOR_HELPER type make_##type parameters { \
    const type __v = {__VA_ARGS__};                                    \
    return __v;                                                        \
  }
#define HEDDLE_MAKE_4(type, T) HEDDLE_MAKE(type, (T __x, T __y, T __z, T __w), __x, __y, __z, __w)
#define HEDDLE_MAKE_FAMILY(name, T)                          \
  HEDDLE_MAKE(name##1, (T __x), __x)                         \
  HEDDLE_MAKE(name##2, (T __x, T __y), __x, __y)             \
  HEDDLE_MAKE(name##3, (T __x, T __y, T __z), __x, __y, __z) \
  HEDDLE_MAKE_4(name##4, T)
#define HEDDLE_MAKE_ALIGNED(name, T) HEDDLE_MAKE_4(name##4_16a, T) HEDDLE_MAKE_4(name##4_32a, T)

HEDDLE_NARROW_VECTORS(HEDDLE_MAKE_FAMILY)
HEDDLE_WIDE_VECTORS(HEDDLE_MAKE_FAMILY)
HEDDLE_WIDE_VECTORS(HEDDLE_MAKE_ALIGNED)

#undef HEDDLE_MAKE
#undef HEDDLE_MAKE_4
#undef HEDDLE_MAKE_FAMILY
#undef HEDDLE_MAKE_ALIGNED

#endif
