// Floating-point arithmetic. A sum or a product of halves, made in floats and rounded again, is correctly rounded.
#include <limits>

#include "engine/lift/families.h"
#include "engine/lift/float_cleanup.h"
#include "engine/lift/float_formats.h"

namespace heddle::lift {
namespace {

bool mayBeZero(Value real) {
  const auto* known = llvm::dyn_cast<llvm::ConstantFP>(real.get());
  return known == nullptr || known->isZero();
}

/// Unlike LLVM's, PTX's minimum and maximum put -0 below +0.
Value extreme(const Instruction& inst, Value a, Value b) {
  const bool isMin = inst.is(Opcode::Min);
  Value result = intrinsic(isMin ? llvm::Intrinsic::minnum : llvm::Intrinsic::maxnum, {a, b});
  if (mayBeZero(a) && mayBeZero(b)) {
    result = select(equal(a, b), (isMin ? a.bits() | b.bits() : a.bits() & b.bits()).asFloat(), result);
  }
  if (!inst.has("NaN")) return result;
  return select(isNan(a) | isNan(b), canonicalizeNan(a.like(std::numeric_limits<double>::quiet_NaN())), result);
}

Value extremeOfAll(const Instruction& inst, llvm::ArrayRef<Value> reals) {
  const auto prepare = [&](Value real) { return inst.has("abs") ? magnitude(real) : real; };
  Value result = prepare(reals[0]);
  for (const Value real : reals.drop_front()) result = extreme(inst, result, prepare(real));
  if (!inst.has("xorsign")) return result;
  return select(isNan(result), result, copySign(result, (reals[0].bits() ^ reals[1].bits()).asFloat()));
}

/// `div.approx` multiplies by a reciprocal that is flushed, so a divisor above 2^126 acts as an infinity.
Value approximateQuotient(Value a, Value b) {
  const Value infinity = copySign(b.like(std::numeric_limits<double>::infinity()), b);
  return a / select(magnitude(b) > 0x1p126, infinity, b);
}

Value unrounded(Opcode opcode, Value a, Value b) {
  if (opcode == Opcode::Mul) return a * b;
  return opcode == Opcode::Add ? a + b : a - b;
}

/// `.oob` gives 0 where a factor is the NaN with which a tensor copy fills what lies out of bounds.
Value fmaOfFilled(llvm::ArrayRef<Value> x, Type type) {
  const Value filling = decode(x[0].bits().like(0x7ff7).resized(16), type).bits();
  return select(differs(x[0].bits(), filling) & differs(x[1].bits(), filling), oddFmaOfShortFloats(x[0], x[1], x[2]),
                0);
}

/// An invalid division or root is where most NaNs start, and x86 gives them a sign that printf would show.
Value compute(const Instruction& inst, llvm::ArrayRef<Value> x, Rounding rounding) {
  switch (inst.opcode()) {
    case Opcode::Add:
      return roundedSum(x[0], x[1], rounding);
    case Opcode::Sub:
      return roundedSum(x[0], -x[1], rounding);
    case Opcode::Mul:
      return roundedProduct(x[0], x[1], rounding);
    case Opcode::Fma:
    case Opcode::Mad:
      if (inst.has("oob")) return fmaOfFilled(x, elementOf(inst.type()));
      if (bitWidth(elementOf(inst.type())) == 16) return oddFmaOfShortFloats(x[0], x[1], x[2]);
      return roundedFma(x[0], x[1], x[2], rounding);
    case Opcode::Div:
      inst.take({"full"});
      return canonicalizeNan(inst.has("approx") ? approximateQuotient(x[0], x[1])
                                                : roundedQuotient(x[0], x[1], rounding));
    case Opcode::Rcp:
      if (inst.has("approx") && x[0].width() == 64) return upperWord(x[0].like(1) / upperWord(x[0]));
      return roundedQuotient(x[0].like(1), x[0], rounding);
    case Opcode::Sqrt:
      inst.take({"approx"});
      return canonicalizeNan(roundedRoot(x[0], rounding));
    case Opcode::Abs:
      return magnitude(x[0]);
    case Opcode::Neg:
      return -x[0];
    case Opcode::Copysign:
      return copySign(x[1], x[0]);
    case Opcode::Min:
    case Opcode::Max:
      return extremeOfAll(inst, x);
    default:
      fail("it does not take floats");
  }
}

size_t sourceCount(const Instruction& inst) {
  switch (inst.opcode()) {
    case Opcode::Rcp:
    case Opcode::Sqrt:
    case Opcode::Abs:
    case Opcode::Neg:
      return 1;
    case Opcode::Fma:
    case Opcode::Mad:
      return 3;
    case Opcode::Min:
    case Opcode::Max:
      return inst.operandCount() > 3 ? 3 : 2;
    default:
      return 2;
  }
}

/// Between operations on 16-bit floats stand conversions, which would hide a product from `cleanUpFloats`.
void liftFusableShort(Lifter& lifter, const Instruction& inst) {
  const auto factorsOf = [&](size_t index) { return lifter.shortProducts().lookup(lifter.read(inst, index).get()); };
  const size_t side = factorsOf(1).empty() ? 1 : 0;
  const Values fused = inst.is(Opcode::Mul) ? Values() : factorsOf(1 + side);
  const bool subtracts = inst.is(Opcode::Sub);
  Values sources;
  defineFloats(lifter, inst, 2, [&](llvm::ArrayRef<Value> x) {
    const size_t first = sources.size();
    llvm::append_range(sources, x);
    if (fused.empty()) return unrounded(inst.opcode(), x[0], x[1]);
    return oddFmaOfShortFloats(subtracts && side == 1 ? -fused[first] : fused[first], fused[first + 1],
                               subtracts && side == 0 ? -x[1] : x[1 - side]);
  });
  if (!inst.is(Opcode::Mul) || inst.has("sat") || !lifter.hasOneUse(inst.operand(0))) return;
  llvm::Value* product = lifter.read(inst, 0).get();
  if (llvm::isa<llvm::Instruction>(product) && !lifter.isGuarded()) lifter.shortProducts()[product] = sources;
}

}  // namespace

void liftFloat(Lifter& lifter, const Instruction& inst) {
  const std::optional<Rounding> rounding = takeRounding(inst);
  const bool mayFuse = !rounding && (inst.is(Opcode::Add) || inst.is(Opcode::Sub) || inst.is(Opcode::Mul));
  if (mayFuse && bitWidth(elementOf(inst.type())) == 16) return liftFusableShort(lifter, inst);
  defineFloats(lifter, inst, sourceCount(inst), [&](llvm::ArrayRef<Value> x) {
    if (mayFuse) return fusable(lifter.builder(), [&] { return unrounded(inst.opcode(), x[0], x[1]); });
    return compute(inst, x, rounding.value_or(Rounding::Nearest));
  });
}

}  // namespace heddle::lift
