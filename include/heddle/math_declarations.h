// The math library of device code. The definitions are bitcode (src/toolchain/math), which the compiler links in and
// inlines. The float overloads of <cmath> are constexpr, so device code may call them, and they end in these same C
// names.
#pragma once
#pragma clang system_header

#include <host_defines.h>

#define __HEDDLE_MATH(Result, name, ...) \
  extern "C" __device__ Result __HEDDLE_MATH_NAME(name)(__VA_ARGS__) __attribute__((nothrow));

#define __HEDDLE_MATH_NAME(name) name
#define __HEDDLE_REAL double
#include <heddle/math_functions.def>
#undef __HEDDLE_REAL
#undef __HEDDLE_MATH_NAME

#define __HEDDLE_MATH_NAME(name) name##f
#define __HEDDLE_REAL float
#include <heddle/math_functions.def>
#undef __HEDDLE_REAL
#undef __HEDDLE_MATH_NAME

#undef __HEDDLE_MATH

extern "C" __device__ float fdividef(float x, float y) __attribute__((nothrow));

// The fast approximations. glibc declares
// most of these names for the host, and never defines them.
extern "C" {
__device__ float __expf(float x);
__device__ float __exp10f(float x);
__device__ float __logf(float x);
__device__ float __log2f(float x);
__device__ float __log10f(float x);
__device__ float __powf(float x, float y);
__device__ float __sinf(float x);
__device__ float __cosf(float x);
__device__ float __tanf(float x);
__device__ float __tanhf(float x);
__device__ void __sincosf(float x, float* sine, float* cosine);
__device__ float __fdividef(float x, float y);
__device__ float __frsqrt_rn(float x);
}
