// The instructions of a GPU's special function units, as minimax polynomials that are within PTX's error bounds.
#include <limits>
#include <numbers>

#include "engine/lift/families.h"
#include "engine/lift/float_cleanup.h"
#include "engine/lift/float_formats.h"

namespace heddle::lift {
namespace {

enum class Subnormals : uint8_t { Kept, Flushed };

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLeastNormal = 0x1p-126;

/// The coefficients run from the highest power down.
Value polynomial(Value x, llvm::ArrayRef<double> coefficients) {
  Value sum = x.like(coefficients.front());
  for (const double coefficient : coefficients.drop_front()) sum = fma(sum, x, coefficient);
  return sum;
}

Value exp2(Value x, Subnormals subnormals) {
  return x.with(ir::create(x.builder(), ir::Op::Exp2, subnormals == Subnormals::Flushed ? 1 : 0, x.type(), {x.get()}));
}

/// x = 2^e * m, with m within a factor of sqrt(2) of 1.
Value log2(Value x, Subnormals subnormals) {
  constexpr uint32_t kRootOfHalf = 0x3f3504f3;
  const Value isSmall = magnitude(x) < kLeastNormal;
  const bool scales = subnormals == Subnormals::Kept;
  const Value bits = (scales ? select(isSmall, x * 0x1p24, x) : x).bits();
  const Value exponent = signedShiftRight(bits - kRootOfHalf, 23);
  const Value fraction = (bits - (exponent << 23)).asFloat() - 1;
  const Value whole =
      integerToFloat(scales ? select(isSmall, exponent - 24, exponent) : exponent, true, 32, Rounding::Nearest);
  const Value slope = polynomial(fraction, {0.125836898, -0.207269687, 0.215715623, -0.238944831, 0.287916247,
                                            -0.360703682, 0.480910643, -0.721347347, 1.442695});
  const Value finite = select(x > 0, fma(fraction, slope, whole), std::numeric_limits<double>::quiet_NaN());
  return select(scales ? equal(x, 0) : isSmall, x.like(-kInfinity), select(equal(x, kInfinity), x, finite));
}

/// An angle as a fraction of a turn, from -1/2 to 1/2.
Value turnsOf(Value angle) {
  const Value turns = angle * (std::numbers::inv_pi / 2);
  return turns - intrinsic(llvm::Intrinsic::roundeven, {turns});
}

/// For at most a quarter of a turn, at which it is exactly 1.
Value sineOfTurns(Value turns) {
  return turns * polynomial(turns * turns, {39.7109181, -76.5749922, 81.6022312, -41.3416775, 6.28318527});
}

Value sine(Value angle) {
  const Value turns = turnsOf(angle);
  return sineOfTurns(select(magnitude(turns) > 0.25, copySign(turns.like(0.5), turns) - turns, turns));
}

Value cosine(Value angle) { return sineOfTurns(angle.like(0.25) - magnitude(turnsOf(angle))); }

Value hyperbolicTangent(Value x) {
  const Value nearZero = x * polynomial(x * x, {-0.0514330501, 0.13324263, -0.333332406, 1});
  const Value power = exp2(magnitude(x) * (2 * std::numbers::log2e), Subnormals::Flushed);
  return select(magnitude(x) < 0.25, nearZero, copySign(x.like(1) - x.like(2) / (power + 1), x));
}

Value approximate(Opcode opcode, Value x, Subnormals subnormals) {
  if (opcode == Opcode::Rsqrt && x.width() == 64) return x.like(1) / roundedRoot(x, Rounding::Nearest);
  if (x.width() != 32) fail("it does not take doubles");
  switch (opcode) {
    case Opcode::Rsqrt:
      return x.with(ir::rsqrt(x.builder(), (subnormals == Subnormals::Flushed ? flushFloat(x) : x).get()));
    case Opcode::Ex2:
      return exp2(x, subnormals);
    case Opcode::Lg2:
      return log2(x, subnormals);
    case Opcode::Sin:
      return subnormals == Subnormals::Flushed ? flushFloat(sine(x)) : sine(x);
    case Opcode::Cos:
      return cosine(x);
    default:
      return hyperbolicTangent(x);
  }
}

}  // namespace

/// Each function flushes a float in its own, cheaper way.
void liftApproximation(Lifter& lifter, const Instruction& inst) {
  inst.take({"approx"});
  if (inst.type() == Type::F32) {
    const Subnormals subnormals = inst.has("ftz") ? Subnormals::Flushed : Subnormals::Kept;
    return lifter.define(inst, approximate(inst.opcode(), lifter.read(inst, 1), subnormals));
  }
  if (inst.type() == Type::F64 && inst.has("ftz")) {
    return defineFloats(lifter, inst, 1, [&](llvm::ArrayRef<Value> x) {
      return upperWord(approximate(inst.opcode(), upperWord(x[0]), Subnormals::Flushed));
    });
  }
  defineFloats(lifter, inst, 1,
               [&](llvm::ArrayRef<Value> x) { return approximate(inst.opcode(), x[0], Subnormals::Kept); });
}

}  // namespace heddle::lift
