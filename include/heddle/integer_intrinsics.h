// Bit counting, wide and narrow multiplication, permutes, funnel shifts and dot products.
#pragma once

#include <heddle/attributes.h>
#include <vector_types.h>

__HEDDLE_DEVICE int __popc(unsigned bits) { return __builtin_popcount(bits); }
__HEDDLE_DEVICE int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
__HEDDLE_DEVICE int __clz(int bits) { return __builtin_clzg(static_cast<unsigned>(bits), 32); }
__HEDDLE_DEVICE int __clzll(long long bits) { return __builtin_clzg(static_cast<unsigned long long>(bits), 64); }
__HEDDLE_DEVICE int __ffs(int bits) { return 32 - __clz(bits & (0U - bits)); }
__HEDDLE_DEVICE int __ffsll(long long bits) { return 64 - __clzll(bits & (0ULL - bits)); }
__HEDDLE_DEVICE unsigned __brev(unsigned bits) { return __builtin_bitreverse32(bits); }
__HEDDLE_DEVICE unsigned long long __brevll(unsigned long long bits) { return __builtin_bitreverse64(bits); }
__HEDDLE_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) { return __nvvm_fns(mask, base, offset); }
__HEDDLE_HOST_DEVICE unsigned short __nv_bswap16(unsigned short bits) { return __builtin_bswap16(bits); }
__HEDDLE_HOST_DEVICE unsigned __nv_bswap32(unsigned bits) { return __builtin_bswap32(bits); }
__HEDDLE_HOST_DEVICE unsigned long long __nv_bswap64(unsigned long long bits) { return __builtin_bswap64(bits); }

__HEDDLE_DEVICE int __mul24(int a, int b) { return __nvvm_mul24_i(a, b); }
__HEDDLE_DEVICE unsigned __umul24(unsigned a, unsigned b) { return __nvvm_mul24_ui(a, b); }
__HEDDLE_DEVICE int __mulhi(int a, int b) { return __nvvm_mulhi_i(a, b); }
__HEDDLE_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return __nvvm_mulhi_ui(a, b); }
__HEDDLE_DEVICE long long __mul64hi(long long a, long long b) { return __nvvm_mulhi_ll(a, b); }
__HEDDLE_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return __nvvm_mulhi_ull(a, b);
}

__HEDDLE_DEVICE unsigned __sad(int a, int b, unsigned sum) { return __nvvm_sad_i(a, b, sum); }
__HEDDLE_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return __nvvm_sad_ui(a, b, sum); }

// Averages that cannot overflow: rounded down, and with an r rounded up.
__HEDDLE_DEVICE int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__HEDDLE_DEVICE int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__HEDDLE_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__HEDDLE_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

/// Each digit of the selector has three bits here; the instruction's fourth would replicate a sign.
__HEDDLE_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  return __nvvm_prmt(low, high, selector & 0x7777);
}

#define __HEDDLE_TERNARY(name, Value, instruction)                               \
  __HEDDLE_DEVICE Value name(Value a, Value b, Value c) {                        \
    Value result;                                                                \
    asm(instruction " %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c)); \
    return result;                                                               \
  }
__HEDDLE_TERNARY(__funnelshift_l, unsigned, "shf.l.wrap.b32")
__HEDDLE_TERNARY(__funnelshift_lc, unsigned, "shf.l.clamp.b32")
__HEDDLE_TERNARY(__funnelshift_r, unsigned, "shf.r.wrap.b32")
__HEDDLE_TERNARY(__funnelshift_rc, unsigned, "shf.r.clamp.b32")

#define __HEDDLE_DOT_PRODUCT(name, Value, Left, Right, instruction)               \
  __HEDDLE_TERNARY(name, Value, instruction)                                      \
  __HEDDLE_DEVICE Value name(Left a, Right b, Value sum) {                        \
    return name(__builtin_bit_cast(Value, a), __builtin_bit_cast(Value, b), sum); \
  }
__HEDDLE_DOT_PRODUCT(__dp4a, int, char4, char4, "dp4a.s32.s32")
__HEDDLE_DOT_PRODUCT(__dp4a, unsigned, uchar4, uchar4, "dp4a.u32.u32")
__HEDDLE_DOT_PRODUCT(__dp2a_lo, int, short2, char4, "dp2a.lo.s32.s32")
__HEDDLE_DOT_PRODUCT(__dp2a_lo, unsigned, ushort2, uchar4, "dp2a.lo.u32.u32")
__HEDDLE_DOT_PRODUCT(__dp2a_hi, int, short2, char4, "dp2a.hi.s32.s32")
__HEDDLE_DOT_PRODUCT(__dp2a_hi, unsigned, ushort2, uchar4, "dp2a.hi.u32.u32")
#undef __HEDDLE_DOT_PRODUCT
#undef __HEDDLE_TERNARY
