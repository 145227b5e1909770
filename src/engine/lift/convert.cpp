// `cvt`, between all integer and floating-point types.
#include "engine/lift/families.h"
#include "engine/lift/float_formats.h"

namespace heddle::lift {
namespace {

/// Clamps an integer to the range of `target`, and gives it that width.
Value saturate(Value value, bool sign, Type target) {
  const unsigned width = bitWidth(target);
  const unsigned valueBits = width - (isSigned(target) ? 1 : 0);
  if (sign && !isSigned(target)) value = greater(value, 0, true);
  if (sign && isSigned(target) && width < value.width()) value = greater(value, -(int64_t{1} << valueBits), true);
  if (valueBits < value.width() - (sign ? 1 : 0))
    value = lesser(value, llvm::maskTrailingOnes<uint64_t>(valueBits), sign);
  return value.resized(width, sign);
}

std::optional<llvm::Intrinsic::ID> takeIntegerRounding(const Instruction& inst) {
  constexpr llvm::Intrinsic::ID kRoundings[] = {llvm::Intrinsic::roundeven, llvm::Intrinsic::trunc,
                                                llvm::Intrinsic::floor, llvm::Intrinsic::ceil};
  const std::optional<size_t> choice = inst.take({"rni", "rzi", "rmi", "rpi"});
  return choice ? std::optional(kRoundings[*choice]) : std::nullopt;
}

/// NaN gives 0, except where either side has 64 bits: then it gives the highest bit alone.
Value floatToInteger(const Instruction& inst, Value real, Type target) {
  inst.take({"sat"});
  const llvm::Intrinsic::ID rounding = takeIntegerRounding(inst).value_or(llvm::Intrinsic::trunc);
  const Value whole = rounding == llvm::Intrinsic::trunc ? real : intrinsic(rounding, {real});
  ir::Builder& builder = real.builder();
  const auto conversion = isSigned(target) ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat;
  const Value result = real.with(builder.CreateIntrinsic(typeOf(builder, target), conversion, {whole.get()}));
  if (real.width() < 64 && result.width() < 64) return result;
  return select(isNan(real), result.like(uint64_t{1} << (result.width() - 1)), result);
}

/// The operand as a float. .ftz is about F32 alone, on whichever side that is.
Values readReals(Lifter& lifter, const Instruction& inst, size_t index) {
  const Type source = inst.type(1);
  if (source == Type::F32) return readFloats(lifter, inst, index, source);
  inst.take({"ftz"});
  Values reals = split(lifter.read(inst, index, source), bitWidth(elementOf(source)));
  for (Value& real : reals) real = decode(real, elementOf(source));
  return reals;
}

/// Rounds to nearest with ties away from zero, which only `cvt.rna.tf32` does.
Value roundAwayToTf32(Value real) { return select(isNan(real), real.bits(), real.bits() + 0x1000) & ~0x1fff; }

Value floatToFloat(const Instruction& inst, Value real, Type target, Rounding rounding) {
  if (inst.has("satfinite")) {
    const Value largest = real.like(largestOf(target));
    real = select(magnitude(real) > largest, copySign(largest, real), real);
  }
  if (inst.has("rna")) return roundAwayToTf32(real);
  if (target != Type::F32 && inst.has("ftz") && !inst.has("sat")) return encode(real, target, rounding);
  return finishFloat(inst, real, target, rounding);
}

/// `cvt.pack.sat`: two clamped integers, below the low bits of a third.
void convertAndPack(Lifter& lifter, const Instruction& inst) {
  inst.require({"sat"});
  const auto clamped = [&](size_t index) { return saturate(lifter.read(inst, index, Type::S32), true, inst.type()); };
  Value packed = concatenate({clamped(2), clamped(1)});
  if (packed.width() < 32) packed = packed.resized(32) | lifter.read(inst, 3, Type::B32) << packed.width();
  lifter.write(inst.operand(0), packed);
}

Value convertInteger(const Instruction& inst, Value value) {
  const Type target = inst.type(0);
  const bool sign = isSigned(inst.type(1));
  if (!isFloat(target)) return inst.has("sat") ? saturate(value, sign, target) : value.resized(bitWidth(target), sign);
  const Rounding rounding = takeRounding(inst).value_or(Rounding::Nearest);
  const bool isNarrow = bitWidth(target) < 32;
  const Value real = integerToFloat(value, sign, isNarrow ? 32 : bitWidth(target), isNarrow ? Rounding::Odd : rounding);
  return finishFloat(inst, real, target, rounding);
}

}  // namespace

void liftConvert(Lifter& lifter, const Instruction& inst) {
  if (inst.has("pack")) return convertAndPack(lifter, inst);
  const Type target = inst.type(0);
  if (!isFloat(inst.type(1))) return lifter.define(inst, convertInteger(inst, lifter.read(inst, 1, inst.type(1))));

  Values reals = readReals(lifter, inst, 1);
  if (!isFloat(target)) return lifter.define(inst, floatToInteger(inst, reals[0], target));
  // Of two sources, the first goes to the high half.
  if (isPair(target) && reals.size() == 1) reals.insert(reals.begin(), readReals(lifter, inst, 2)[0]);
  const std::optional<llvm::Intrinsic::ID> toWhole = takeIntegerRounding(inst);
  const Rounding rounding = takeRounding(inst).value_or(Rounding::Nearest);
  for (Value& real : reals) {
    real = floatToFloat(inst, toWhole ? intrinsic(*toWhole, {real}) : real, elementOf(target), rounding);
    if (target == Type::F32 && inst.type(1) == Type::F32) real = canonicalizeNan(real);
  }
  lifter.define(inst, reals.size() == 1 ? reals[0] : concatenate(reals));
}

}  // namespace heddle::lift
