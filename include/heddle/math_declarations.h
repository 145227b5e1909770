// The math library of device code. The definitions are bitcode (src/math), which the compiler links in and inlines.
// The float overloads of <cmath> are constexpr, so device code may call them, and they end in these same C names.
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
