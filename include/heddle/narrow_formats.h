// Floating-point formats narrower than float, as operations on their bits. Each operation is an instruction where the
// target has one, and otherwise software that gives the same bits.
#pragma once

#include <heddle/attributes.h>

#ifdef __CUDA_ARCH__
#define __HEDDLE_ARCH __CUDA_ARCH__
#else
#define __HEDDLE_ARCH 0
#endif

namespace __heddle {

enum class Rounding { rn, rz, ru, rd };

/// A format with IEEE's layout, and conversions that know nothing of the target.
template <int ExponentBits, int FractionBits>
struct NarrowFormat {
  static constexpr unsigned kSign = 1U << (ExponentBits + FractionBits);
  static constexpr unsigned kInfinity = kSign - (1U << FractionBits);
  static constexpr unsigned kNan = kSign - 1;
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;

  /// The bits of |value|, as if the exponent field had no upper limit.
  static __HEDDLE_HOST_DEVICE unsigned roundMagnitude(double value, Rounding mode) {
    using Word = unsigned long long;
    const Word bits = bitCast<Word>(value) & ~(Word{1} << 63);
    const int exponent = static_cast<int>(bits >> 52) - 1023 + kBias;
    const Word significand = (bits & ((Word{1} << 52) - 1)) | (bits != 0 ? Word{1} << 52 : 0);
    const int wanted = 52 - FractionBits + (exponent < 1 ? 1 - exponent : 0);
    const int dropped = wanted < 60 ? wanted : 60;
    const Word unit = Word{1} << dropped;
    const Word nudge =
        mode == Rounding::rn ? unit / 2 - 1 + (significand >> dropped & 1) : (roundsAway(value, mode) ? unit - 1 : 0);
    return static_cast<unsigned>((significand + nudge) >> dropped) +
           ((exponent < 1 ? 0U : exponent - 1U) << FractionBits);
  }

  static __HEDDLE_HOST_DEVICE bool roundsAway(double value, Rounding mode) {
    return mode == (value < 0 ? Rounding::rd : Rounding::ru);
  }

  static __HEDDLE_HOST_DEVICE unsigned signOf(double value) { return bitCast<long long>(value) < 0 ? kSign : 0; }

  static __HEDDLE_HOST_DEVICE unsigned short encode(double value, Rounding mode = Rounding::rn) {
    if (value != value) return kNan;
    const bool overflows = mode == Rounding::rn || roundsAway(value, mode) || __builtin_isinf(value);
    const unsigned limit = overflows ? kInfinity : kInfinity - 1;
    const unsigned magnitude = roundMagnitude(value, mode);
    return static_cast<unsigned short>(signOf(value) | (magnitude < limit ? magnitude : limit));
  }

  /// The value of bits that stand for a finite number.
  static __HEDDLE_HOST_DEVICE float decodeFinite(unsigned bits) {
    const unsigned magnitude = bits & kNan;
    const float value = magnitude >> FractionBits == 0
                            ? static_cast<float>(magnitude) * bitCast<float>((128 - kBias - FractionBits) << 23)
                            : bitCast<float>((magnitude << (23 - FractionBits)) + ((127 - kBias) << 23));
    return bits & kSign ? -value : value;
  }

  static __HEDDLE_HOST_DEVICE float decode(unsigned bits) {
    if ((bits & kNan) < kInfinity) return decodeFinite(bits);
    return bitCast<float>((bits & kNan) > kInfinity ? 0x7FFFFFFFU : (bits & kSign ? 0xFF800000U : 0x7F800000U));
  }
};

/// a + b, with an odd last bit if it is inexact. Rounding that once more gives what one rounding would.
__HEDDLE_HOST_DEVICE double sumRoundedToOdd(double a, double b) {
  const double sum = a + b;
  const double fromB = sum - a;
  const double error = (a - (sum - fromB)) + (b - fromB);
  if (!(error < 0 || error > 0)) return sum;
  return bitCast<double>((bitCast<long long>(sum) - ((error < 0) != (sum < 0))) | 1);
}

template <class Integer>
__HEDDLE_HOST_DEVICE double wideIntegerAsDouble(Integer value) {
  return sumRoundedToOdd(static_cast<double>(value >> 32) * 4294967296.0, static_cast<unsigned>(value));
}

/// Rounds and saturates as the cvt instruction does.
template <class Integer>
__HEDDLE_HOST_DEVICE Integer floatAsInteger(float value, Rounding mode) {
  constexpr bool kSigned = static_cast<Integer>(-1) < 0;
  constexpr auto kMost = static_cast<Integer>(~0ULL >> (64 - 8 * sizeof(Integer) + kSigned));
  constexpr auto kLeast = static_cast<Integer>(~kMost);
  if (value != value) return static_cast<Integer>(sizeof(Integer) == 8 ? 1ULL << 63 : 0);
  if (mode == Rounding::rn) value = __builtin_rintf(value);
  if (mode == Rounding::ru) value = __builtin_ceilf(value);
  if (mode == Rounding::rd) value = __builtin_floorf(value);
  if (value >= static_cast<float>(kMost)) return kMost;
  return value <= static_cast<float>(kLeast) ? kLeast : static_cast<Integer>(value);
}

#define __HEDDLE_CONVERT_AS(mode, ptx, type) \
  if (rounding == Rounding::mode) asm("cvt." #ptx "." type ".f32 %0, %1;" : "=h"(bits) : "f"(value));

struct HalfConversions : NarrowFormat<5, 10> {
  static __HEDDLE_HOST_DEVICE float toFloat(unsigned short bits) {
#if __HEDDLE_ARCH
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    return decode(bits);
#endif
  }

  static __HEDDLE_HOST_DEVICE unsigned short fromFloat(float value, Rounding rounding = Rounding::rn) {
#if __HEDDLE_ARCH
    unsigned short bits = 0;
    __HEDDLE_CONVERT_AS(rn, rn, "f16")
    __HEDDLE_CONVERT_AS(rz, rz, "f16")
    __HEDDLE_CONVERT_AS(ru, rp, "f16")
    __HEDDLE_CONVERT_AS(rd, rm, "f16")
    return bits;
#else
    return encode(value, rounding);
#endif
  }
};

/// bfloat16 is the upper half of a float.
struct BrainConversions : NarrowFormat<8, 7> {
  static __HEDDLE_HOST_DEVICE float toFloat(unsigned short bits) { return bitCast<float>(unsigned{bits} << 16); }

  static __HEDDLE_HOST_DEVICE unsigned short fromFloat(float value, Rounding rounding = Rounding::rn) {
#if __HEDDLE_ARCH >= 800
    unsigned short bits = 0;
    __HEDDLE_CONVERT_AS(rn, rn, "bf16")
    if (rounding == Rounding::rn) return bits;
#endif
    const auto wide = bitCast<unsigned>(value);
    const bool away = rounding == (wide >> 31 ? Rounding::rd : Rounding::ru);
    const unsigned nudge = rounding == Rounding::rn ? 0x7FFF + (wide >> 16 & 1) : (away ? 0xFFFF : 0);
    return static_cast<unsigned short>(value != value ? kNan : (wide + nudge) >> 16);
  }
};
#undef __HEDDLE_CONVERT_AS

// The arithmetic takes one number as unsigned short, or two as unsigned. The code generator may fuse `mul` with `add`
// or `sub`, but never those with _rn.
#define __HEDDLE_IN_FLOAT(name, sign)                                                   \
  static __HEDDLE_HOST_DEVICE unsigned short name(unsigned short a, unsigned short b) { \
    return Format::fromFloat(Format::toFloat(a) sign Format::toFloat(b));               \
  }                                                                                     \
  static __HEDDLE_HOST_DEVICE unsigned name(unsigned a, unsigned b) {                   \
    return name(low(a), low(b)) | unsigned{name(high(a), high(b))} << 16;               \
  }

#define __HEDDLE_EXTREME(name, beats, ofEqual)                                          \
  static __HEDDLE_HOST_DEVICE unsigned short name(unsigned short a, unsigned short b) { \
    if (isNan(b)) return isNan(a) ? Format::kNan : a;                                   \
    if (Format::toFloat(a) == Format::toFloat(b)) return a ofEqual b;                   \
    return Format::toFloat(a) beats Format::toFloat(b) ? a : b;                         \
  }                                                                                     \
  static __HEDDLE_HOST_DEVICE unsigned name(unsigned a, unsigned b) {                   \
    return name(low(a), low(b)) | unsigned{name(high(a), high(b))} << 16;               \
  }

/// A float has so many more bits that rounding a sum or a product twice does no harm.
template <class Format>
struct SoftwareArithmetic : Format {
  static __HEDDLE_HOST_DEVICE unsigned short low(unsigned pair) { return static_cast<unsigned short>(pair); }
  static __HEDDLE_HOST_DEVICE unsigned short high(unsigned pair) { return static_cast<unsigned short>(pair >> 16); }
  __HEDDLE_IN_FLOAT(add, +)
  __HEDDLE_IN_FLOAT(sub, -)
  __HEDDLE_IN_FLOAT(mul, *)
  __HEDDLE_IN_FLOAT(add_rn, +)
  __HEDDLE_IN_FLOAT(sub_rn, -)
  __HEDDLE_IN_FLOAT(mul_rn, *)
  static __HEDDLE_HOST_DEVICE unsigned short fma(unsigned short a, unsigned short b, unsigned short c) {
    return Format::encode(
        sumRoundedToOdd(static_cast<double>(Format::toFloat(a)) * Format::toFloat(b), Format::toFloat(c)));
  }
  static __HEDDLE_HOST_DEVICE unsigned fma(unsigned a, unsigned b, unsigned c) {
    return fma(low(a), low(b), low(c)) | unsigned{fma(high(a), high(b), high(c))} << 16;
  }

  static __HEDDLE_HOST_DEVICE bool isNan(unsigned short a) { return (a & Format::kNan) > Format::kInfinity; }
  static __HEDDLE_HOST_DEVICE unsigned short neg(unsigned short a) {
    return isNan(a) ? Format::kNan : a ^ Format::kSign;
  }
  static __HEDDLE_HOST_DEVICE unsigned short abs(unsigned short a) {
    return isNan(a) ? Format::kNan : a & Format::kNan;
  }
  static __HEDDLE_HOST_DEVICE unsigned neg(unsigned a) { return neg(low(a)) | unsigned{neg(high(a))} << 16; }
  static __HEDDLE_HOST_DEVICE unsigned abs(unsigned a) { return abs(low(a)) | unsigned{abs(high(a))} << 16; }

  // Equal numbers differ at most in the sign of zero, and +0 counts as the greater.
  __HEDDLE_EXTREME(max, >, &)
  __HEDDLE_EXTREME(min, <, |)

  static __HEDDLE_HOST_DEVICE unsigned fromFloats(float first, float second) {
    return Format::fromFloat(first) | unsigned{Format::fromFloat(second)} << 16;
  }
};
#undef __HEDDLE_EXTREME
#undef __HEDDLE_IN_FLOAT

#define __HEDDLE_INSTRUCTION(name, instruction, Bits, reg)              \
  static __HEDDLE_HOST_DEVICE Bits name(Bits a, Bits b) {               \
    Bits result;                                                        \
    asm(instruction " %0, %1, %2;" : "=" reg(result) : reg(a), reg(b)); \
    return result;                                                      \
  }
#define __HEDDLE_SUMS_AND_PRODUCTS(type, Bits, reg)       \
  __HEDDLE_INSTRUCTION(add, "add." type, Bits, reg)       \
  __HEDDLE_INSTRUCTION(sub, "sub." type, Bits, reg)       \
  __HEDDLE_INSTRUCTION(mul, "mul." type, Bits, reg)       \
  __HEDDLE_INSTRUCTION(add_rn, "add.rn." type, Bits, reg) \
  __HEDDLE_INSTRUCTION(sub_rn, "sub.rn." type, Bits, reg) \
  __HEDDLE_INSTRUCTION(mul_rn, "mul.rn." type, Bits, reg)
#define __HEDDLE_FUSED(type, Bits, reg)                                                \
  static __HEDDLE_HOST_DEVICE Bits fma(Bits a, Bits b, Bits c) {                       \
    Bits result;                                                                       \
    asm("fma.rn." type " %0, %1, %2, %3;" : "=" reg(result) : reg(a), reg(b), reg(c)); \
    return result;                                                                     \
  }
#define __HEDDLE_OF_ONE(name, type, Bits, reg)                 \
  static __HEDDLE_HOST_DEVICE Bits name(Bits a) {              \
    Bits result;                                               \
    asm(#name "." type " %0, %1;" : "=" reg(result) : reg(a)); \
    return result;                                             \
  }
#define __HEDDLE_SIGNS(...) __HEDDLE_OF_ONE(neg, __VA_ARGS__) __HEDDLE_OF_ONE(abs, __VA_ARGS__)
#define __HEDDLE_EXTREMES(type, Bits, reg) \
  __HEDDLE_INSTRUCTION(max, "max." type, Bits, reg) __HEDDLE_INSTRUCTION(min, "min." type, Bits, reg)
#define __HEDDLE_PACKING(type)                                                       \
  static __HEDDLE_HOST_DEVICE unsigned fromFloats(float first, float second) {       \
    unsigned pair;                                                                   \
    asm("cvt.rn." type "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first)); \
    return pair;                                                                     \
  }
#define __HEDDLE_ONE_AND_TWO(define, type) define(type, unsigned short, "h") define(type "x2", unsigned, "r")

struct Half : SoftwareArithmetic<HalfConversions> {
#if __HEDDLE_ARCH >= 530
  __HEDDLE_ONE_AND_TWO(__HEDDLE_SUMS_AND_PRODUCTS, "f16")
  __HEDDLE_ONE_AND_TWO(__HEDDLE_FUSED, "f16")
  __HEDDLE_ONE_AND_TWO(__HEDDLE_SIGNS, "f16")
#endif
#if __HEDDLE_ARCH >= 800
  __HEDDLE_ONE_AND_TWO(__HEDDLE_EXTREMES, "f16")
  __HEDDLE_PACKING("f16")
#endif
};

struct Brain : SoftwareArithmetic<BrainConversions> {
#if __HEDDLE_ARCH >= 900
  __HEDDLE_ONE_AND_TWO(__HEDDLE_SUMS_AND_PRODUCTS, "bf16")
#endif
#if __HEDDLE_ARCH >= 800
  __HEDDLE_ONE_AND_TWO(__HEDDLE_FUSED, "bf16")
  __HEDDLE_ONE_AND_TWO(__HEDDLE_SIGNS, "bf16")
  __HEDDLE_ONE_AND_TWO(__HEDDLE_EXTREMES, "bf16")
  __HEDDLE_PACKING("bf16")
#endif
};

#undef __HEDDLE_ONE_AND_TWO
#undef __HEDDLE_PACKING
#undef __HEDDLE_EXTREMES
#undef __HEDDLE_SIGNS
#undef __HEDDLE_OF_ONE
#undef __HEDDLE_FUSED
#undef __HEDDLE_SUMS_AND_PRODUCTS
#undef __HEDDLE_INSTRUCTION

#ifdef __CUDA__
/// An atomic sum for targets without the instruction. It changes the bits in `mask`, and returns the old pair.
template <class Format>
__HEDDLE_DEVICE unsigned addInLoop(unsigned* address, unsigned pair, unsigned mask) {
  for (unsigned expected = 0;;) {
    const unsigned old = atomicCAS(address, expected, (Format::add_rn(expected, pair) & mask) | (expected & ~mask));
    if (old == expected) return old;
    expected = old;
  }
}
#endif

}  // namespace __heddle
