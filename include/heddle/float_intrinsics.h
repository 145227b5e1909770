// Arithmetic and conversions with a stated rounding, and reinterpretation of bits.
#pragma once

#include <heddle/attributes.h>
#include <vector_types.h>

// CUDA calls the directions up and down; PTX calls them plus and minus.
#define __HEDDLE_EACH_ROUNDING(define, ...) \
  define(rn, rn, __VA_ARGS__) define(rz, rz, __VA_ARGS__) define(ru, rp, __VA_ARGS__) define(rd, rm, __VA_ARGS__)

#define __HEDDLE_ARITHMETIC(mode, ptx, Real, prefix, fused)                                                  \
  __HEDDLE_DEVICE Real __##prefix##add_##mode(Real a, Real b) { return __nvvm_add_##ptx##_##prefix(a, b); }  \
  __HEDDLE_DEVICE Real __##prefix##sub_##mode(Real a, Real b) { return __nvvm_add_##ptx##_##prefix(a, -b); } \
  __HEDDLE_DEVICE Real __##prefix##mul_##mode(Real a, Real b) { return __nvvm_mul_##ptx##_##prefix(a, b); }  \
  __HEDDLE_DEVICE Real __##prefix##div_##mode(Real a, Real b) { return __nvvm_div_##ptx##_##prefix(a, b); }  \
  __HEDDLE_DEVICE Real __##prefix##rcp_##mode(Real a) { return __nvvm_rcp_##ptx##_##prefix(a); }             \
  __HEDDLE_DEVICE Real __##prefix##sqrt_##mode(Real a) { return __nvvm_sqrt_##ptx##_##prefix(a); }           \
  __HEDDLE_DEVICE Real fused##_##mode(Real a, Real b, Real c) { return __nvvm_fma_##ptx##_##prefix(a, b, c); }
__HEDDLE_EACH_ROUNDING(__HEDDLE_ARITHMETIC, float, f, __fmaf)
__HEDDLE_EACH_ROUNDING(__HEDDLE_ARITHMETIC, double, d, __fma)
#undef __HEDDLE_ARITHMETIC

// Unlike the builtins, assembly is out of the reach of -ftz.
#define __HEDDLE_IEEE_FMA(mode, ptx, name)                              \
  __HEDDLE_DEVICE float name##_##mode(float a, float b, float c) {      \
    asm("fma." #ptx ".f32 %0, %1, %2, %0;" : "+f"(c) : "f"(a), "f"(b)); \
    return c;                                                           \
  }
__HEDDLE_EACH_ROUNDING(__HEDDLE_IEEE_FMA, __fmaf_ieee)
#undef __HEDDLE_IEEE_FMA

#define __HEDDLE_CONVERSION(mode, ptx, name, From, To, builtin) \
  __HEDDLE_DEVICE To name##_##mode(From value) { return __nvvm_##builtin##_##ptx(value); }
#define __HEDDLE_CONVERSIONS(...) __HEDDLE_EACH_ROUNDING(__HEDDLE_CONVERSION, __VA_ARGS__)
__HEDDLE_CONVERSIONS(__float2int, float, int, f2i)
__HEDDLE_CONVERSIONS(__float2uint, float, unsigned, f2ui)
__HEDDLE_CONVERSIONS(__float2ll, float, long long, f2ll)
__HEDDLE_CONVERSIONS(__float2ull, float, unsigned long long, f2ull)
__HEDDLE_CONVERSIONS(__double2int, double, int, d2i)
__HEDDLE_CONVERSIONS(__double2uint, double, unsigned, d2ui)
__HEDDLE_CONVERSIONS(__double2ll, double, long long, d2ll)
__HEDDLE_CONVERSIONS(__double2ull, double, unsigned long long, d2ull)
__HEDDLE_CONVERSIONS(__double2float, double, float, d2f)

// LLVM rewrites its builtins that convert an integer towards zero as plain casts, which round to nearest.
#define __HEDDLE_FROM_INTEGER(mode, ptx, name, From, To, types, fromRegister, toRegister) \
  __HEDDLE_DEVICE To name##_##mode(From value) {                                          \
    To result;                                                                            \
    asm("cvt." #ptx types " %0, %1;" : toRegister(result) : fromRegister(value));         \
    return result;                                                                        \
  }
__HEDDLE_EACH_ROUNDING(__HEDDLE_FROM_INTEGER, __int2float, int, float, ".f32.s32", "r", "=f")
__HEDDLE_EACH_ROUNDING(__HEDDLE_FROM_INTEGER, __uint2float, unsigned, float, ".f32.u32", "r", "=f")
__HEDDLE_EACH_ROUNDING(__HEDDLE_FROM_INTEGER, __ll2float, long long, float, ".f32.s64", "l", "=f")
__HEDDLE_EACH_ROUNDING(__HEDDLE_FROM_INTEGER, __ull2float, unsigned long long, float, ".f32.u64", "l", "=f")
__HEDDLE_EACH_ROUNDING(__HEDDLE_FROM_INTEGER, __ll2double, long long, double, ".f64.s64", "l", "=d")
__HEDDLE_EACH_ROUNDING(__HEDDLE_FROM_INTEGER, __ull2double, unsigned long long, double, ".f64.u64", "l", "=d")
#undef __HEDDLE_FROM_INTEGER
#undef __HEDDLE_CONVERSIONS
#undef __HEDDLE_CONVERSION
#undef __HEDDLE_EACH_ROUNDING
__HEDDLE_DEVICE double __int2double_rn(int value) { return value; }
__HEDDLE_DEVICE double __uint2double_rn(unsigned value) { return value; }

__HEDDLE_DEVICE int __float_as_int(float value) { return __builtin_bit_cast(int, value); }
__HEDDLE_DEVICE unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
__HEDDLE_DEVICE float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
__HEDDLE_DEVICE float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
__HEDDLE_DEVICE long long __double_as_longlong(double value) { return __builtin_bit_cast(long long, value); }
__HEDDLE_DEVICE double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
__HEDDLE_DEVICE int __double2hiint(double value) { return static_cast<int>(__double_as_longlong(value) >> 32); }
__HEDDLE_DEVICE int __double2loint(double value) { return static_cast<int>(__double_as_longlong(value)); }
__HEDDLE_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double(static_cast<unsigned long long>(high) << 32 | static_cast<unsigned>(low));
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 1000
#define __HEDDLE_ON_PAIRS(mode)                                          \
  __HEDDLE_DEVICE float2 __fadd2_##mode(float2 a, float2 b) {            \
    return {__fadd_##mode(a.x, b.x), __fadd_##mode(a.y, b.y)};           \
  }                                                                      \
  __HEDDLE_DEVICE float2 __fmul2_##mode(float2 a, float2 b) {            \
    return {__fmul_##mode(a.x, b.x), __fmul_##mode(a.y, b.y)};           \
  }                                                                      \
  __HEDDLE_DEVICE float2 __ffma2_##mode(float2 a, float2 b, float2 c) {  \
    return {__fmaf_##mode(a.x, b.x, c.x), __fmaf_##mode(a.y, b.y, c.y)}; \
  }
__HEDDLE_ON_PAIRS(rn)
__HEDDLE_ON_PAIRS(rz)
__HEDDLE_ON_PAIRS(ru)
__HEDDLE_ON_PAIRS(rd)
#undef __HEDDLE_ON_PAIRS
#endif

__HEDDLE_DEVICE float __saturatef(float value) { return __nvvm_saturate_f(value); }
