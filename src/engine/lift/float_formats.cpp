#include "engine/lift/float_formats.h"

#include <cmath>
#include <limits>

#include "engine/lift/float_cleanup.h"

namespace heddle::lift {
namespace {

struct Format {
  int fractionBits;
  int bias;
  double largest;
  int signBit = 7;  ///< Of the formats that a byte holds. Those that do not fill it have no NaN.
};

Format formatOf(Type type) {
  switch (type) {
    case Type::F16:
      return {10, 15, 65504};
    case Type::Bf16:
      return {7, 127, 0x1.fep127};
    case Type::Tf32:
      return {10, 127, 0x1.ffcp127};
    case Type::F32:
      return {23, 127, std::numeric_limits<float>::max()};
    case Type::F64:
      return {52, 1023, std::numeric_limits<double>::max()};
    case Type::E4m3:
      return {3, 7, 448};
    case Type::E5m2:
      return {2, 15, 57344};
    case Type::E2m1:
      return {1, 1, 6, 3};
    case Type::E2m3:
      return {3, 1, 7.5, 5};
    case Type::E3m2:
      return {2, 3, 28, 5};
    case Type::Ue8m0:
      return {0, 127, 0x1p127};
    default:
      fail("it needs a floating-point type");
  }
}

constexpr int kFloatFractionBits = 23;
constexpr int kFloatBias = 127;

/// The bits of a float, rounded to nearest even at bit `dropped`, and shifted down.
Value roundOff(Value bits, int dropped) {
  return (bits + ((bits >> dropped) & 1) + ((1 << (dropped - 1)) - 1)) >> dropped;
}

Value encodeByte(Value real, Format format) {
  const Value size = select(magnitude(real) < format.largest, magnitude(real), format.largest);
  const int dropped = kFloatFractionBits - format.fractionBits;
  const Value normal = roundOff(size.bits() - ((kFloatBias - format.bias) << kFloatFractionBits), dropped);
  // The last bit of this sum is worth the format's least subnormal, so the addition rounds.
  const Value subnormal = (size + std::ldexp(1.0, 1 - format.bias + dropped)).bits();
  const Value sign = real.bits() >> 31 << format.signBit;
  const Value finite = select(size < std::ldexp(1.0, 1 - format.bias), subnormal, normal) | sign;
  return select(~isNan(real), finite, (1 << format.signBit) - 1);
}

/// A power of two without a sign. It rounds up or towards zero.
Value encodeScale(Value real, Rounding rounding) {
  const Value bits = magnitude(real).bits();
  const Value exponent = (rounding == Rounding::Up ? bits + 0x7f'ffff : bits) >> kFloatFractionBits;
  return select(magnitude(real) <= 0x1p-127, bits.like(0), lesser(exponent, 0xff)).resized(8);
}

Value encodeNearest(Value real, Type type) {
  ir::Builder& builder = real.builder();
  if (type == Type::F16) return real.with(builder.CreateFPTrunc(real.get(), builder.getHalfTy())).bits();
  return roundOff(real.bits(), 16).resized(16);
}

}  // namespace

Value decode(Value stored, Type type) {
  ir::Builder& builder = stored.builder();
  switch (type) {
    case Type::F16:
      return stored.as(builder.getHalfTy()).toFloat(32);
    case Type::Bf16:
      return (stored.resized(32) << 16).asFloat();
    case Type::E5m2:
      return decode(stored.resized(16) << 8, Type::F16);
    case Type::E4m3: {
      const Value code = stored.resized(16);
      const Value scaled = decode(((code & 0x7f) << 7) | ((code & 0x80) << 8), Type::F16) * 256;
      return select(differs(code & 0x7f, 0x7f), scaled, std::numeric_limits<double>::quiet_NaN());
    }
    case Type::E2m1:
    case Type::E2m3:
    case Type::E3m2: {
      const auto [fractionBits, bias, largest, signBit] = formatOf(type);
      const Value code = stored.resized(32);
      const Value bits = (code & ((1 << signBit) - 1)) << (kFloatFractionBits - fractionBits) | code >> signBit << 31;
      return bits.asFloat() * std::ldexp(1.0, kFloatBias - bias);
    }
    case Type::Ue8m0: {
      const Value bits = greater(stored.resized(32) << kFloatFractionBits, 0x40'0000);
      return select(differs(stored, 0xff), bits.asFloat(), std::numeric_limits<double>::quiet_NaN());
    }
    default:
      if (!isFloat(type)) fail("it needs a floating-point type");
      return stored.asFloat();
  }
}

Value encode(Value real, Type type, Rounding rounding) {
  if (type == Type::F64) return real.toFloat(64);
  if (real.width() == 64) real = narrowToFloat(real, type == Type::F32 ? rounding : Rounding::Odd);
  if (type == Type::F32) return real;
  if (type == Type::Ue8m0) return encodeScale(real, rounding);
  if (bitWidth(type) <= 8) return encodeByte(real, formatOf(type)).resized(bitWidth(type));
  if (type == Type::Tf32) {
    const Value kept = rounding == Rounding::Zero ? real.bits() >> 13 : roundOff(real.bits(), 13);
    return select(~isNan(real), kept << 13, 0x7fffe000);
  }
  const Value nearest = encodeNearest(real, type);
  const Value size = magnitude(decode(nearest, type));
  return select(~isNan(real), adjust(nearest, size > magnitude(real), size < magnitude(real), rounding), 0x7fff);
}

double largestOf(Type type) { return formatOf(type).largest; }

Value flushSubnormal(Value stored, Type type) {
  if (type == Type::F32) return flushFloat(stored.asFloat());
  const Value bits = stored.bits();
  const uint64_t sign = uint64_t{1} << (bits.width() - 1);
  const Value isSubnormal = (bits & ~sign) < (uint64_t{1} << formatOf(type).fractionBits);
  return select(isSubnormal, bits & sign, bits).as(stored.type());
}

Value upperWord(Value real) { return (real.bits() & ~uint64_t{UINT32_MAX}).asFloat(); }

Value canonicalizeNan(Value real) {
  if (real.width() == 64) return real;
  return select(isNan(real), real.bits().like(0x7fffffff).asFloat(), real);
}

Values readFloats(Lifter& lifter, const Instruction& inst, size_t index, Type type) {
  const Type element = elementOf(type);
  const Value stored = lifter.read(inst, index, type);
  Values reals = isPair(type) ? split(stored, bitWidth(element)) : Values{stored};
  for (Value& real : reals) real = decode(inst.has("ftz") ? flushSubnormal(real, element) : real, element);
  return reals;
}

Value finishFloat(const Instruction& inst, Value real, Type type, Rounding rounding) {
  if (inst.has("sat")) {
    real = select(real > 0, real, 0);
    real = select(real < 1, real, 1);
  }
  if (inst.has("relu")) real = select(real <= 0, real.like(0), real);
  // A result is tiny if it would be so with an unbounded exponent, even where a subnormal rounds up to a normal.
  if (type == Type::F16 && inst.has("ftz"))
    real = select(magnitude(real) < 0x1.ffep-15, copySign(real.like(0), real), real);
  const Value stored = encode(real, type, rounding);
  return inst.has("ftz") ? flushSubnormal(stored, type) : stored;
}

void defineFloats(Lifter& lifter, const Instruction& inst, size_t sources,
                  llvm::function_ref<Value(llvm::ArrayRef<Value>)> operation) {
  llvm::SmallVector<Values, 2> arguments(isPair(inst.type()) ? 2 : 1);
  for (size_t index = 1; index <= sources; ++index) {
    // In mixed precision, all sources but the last have the second type.
    const Type type = inst.type(inst.typeCount() > 1 && index < sources ? 1 : 0);
    if (isPair(type) != isPair(inst.type())) fail("its types do not fit each other");
    for (const auto& [half, real] : llvm::enumerate(readFloats(lifter, inst, index, type))) {
      arguments[half].push_back(real);
    }
  }
  Values results;
  for (const Values& reals : arguments) results.push_back(finishFloat(inst, operation(reals), elementOf(inst.type())));
  lifter.define(inst, results.size() == 1 ? results[0] : concatenate(results));
}

}  // namespace heddle::lift
