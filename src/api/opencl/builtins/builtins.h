// The built-in functions of OpenCL C that are heddle's own. libclc supplies the rest: conversions, vector loads and
// stores, and the integer, common, relational and geometric functions.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BUILTIN __attribute__((overloadable, always_inline))
#define HELPER static inline __attribute__((overloadable, always_inline))

/// F(arguments..., size, the size of the low part, its selector, the size of the high part, its selector).
#define EACH_VECTOR(F, ...)       \
  F(__VA_ARGS__, 2, , lo, , hi)   \
  F(__VA_ARGS__, 3, 2, xy, , z)   \
  F(__VA_ARGS__, 4, 2, lo, 2, hi) \
  F(__VA_ARGS__, 8, 4, lo, 4, hi) \
  F(__VA_ARGS__, 16, 8, lo, 8, hi)

#define EACH_SIZE(F, ...) \
  F(__VA_ARGS__, ) F(__VA_ARGS__, 2) F(__VA_ARGS__, 3) F(__VA_ARGS__, 4) F(__VA_ARGS__, 8) F(__VA_ARGS__, 16)

// A function of vectors, from the same function of their parts. R is the element of the result.
#define SPLIT_1(name, R, A, n, l, low, h, high) \
  BUILTIN R##n name(A##n a) { return (R##n)(name(a.low), name(a.high)); }
#define SPLIT_2(name, R, A, B, n, l, low, h, high) \
  BUILTIN R##n name(A##n a, B##n b) { return (R##n)(name(a.low, b.low), name(a.high, b.high)); }
#define SPLIT_3(name, R, n, l, low, h, high) \
  BUILTIN R##n name(R##n a, R##n b, R##n c) { return (R##n)(name(a.low, b.low, c.low), name(a.high, b.high, c.high)); }

// A function of scalars, and with it those of vectors.
#define ELEMENTWISE_1(name, R, A, result) \
  BUILTIN R name(A x) { return result; }  \
  EACH_VECTOR(SPLIT_1, name, R, A)
#define ELEMENTWISE_2(name, R, A, B, result)  \
  BUILTIN R name(A x, B y) { return result; } \
  EACH_VECTOR(SPLIT_2, name, R, A, B)
#define ELEMENTWISE_3(name, R, result)             \
  BUILTIN R name(R x, R y, R z) { return result; } \
  EACH_VECTOR(SPLIT_3, name, R)
