// Integer arithmetic. Opcodes that floats share go on to float.cpp.
#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

using Hidden = Lifter::Hidden;

/// Applies `operation` to the two sources, or to each half of a packed pair.
Value forEachHalf(Lifter& lifter, const Instruction& inst, llvm::function_ref<Value(Value, Value)> operation) {
  const Value a = lifter.read(inst, 1);
  const Value b = lifter.read(inst, 2);
  if (!isPair(inst.type())) return operation(a, b);
  return concatenate({operation(a.field(0, 16), b.field(0, 16)), operation(a.field(16, 16), b.field(16, 16))});
}

/// As in the hardware, a subtraction adds the complement, so its flag is set when there is no borrow.
Value addWithCarry(Lifter& lifter, const Instruction& inst, Value a, Value b, bool subtracts) {
  const bool carriesIn = inst.is(Opcode::Addc) || inst.is(Opcode::Subc) || inst.is(Opcode::Madc);
  const Value partial = subtracts ? a - b : a + b;
  Value result = partial;
  Value wraps = lifter.integer(1, 0);
  if (carriesIn) {
    const Value flag = lifter.readHidden(Hidden::Carry);
    result = subtracts ? partial - (~flag).resized(a.width()) : partial + flag.resized(a.width());
    wraps = subtracts ? ~flag & equal(partial, 0) : flag & equal(result, 0);
  }
  if (inst.has("cc")) lifter.writeHidden(Hidden::Carry, subtracts ? ~(wraps | (a < b)) : wraps | (partial < a));
  return result;
}

Value addOrSubtract(Lifter& lifter, const Instruction& inst, Value a, Value b) {
  const bool subtracts = inst.is(Opcode::Sub) || inst.is(Opcode::Subc);
  if (inst.has("sat")) return intrinsic(subtracts ? llvm::Intrinsic::ssub_sat : llvm::Intrinsic::sadd_sat, {a, b});
  return addWithCarry(lifter, inst, a, b, subtracts);
}

Value productOf(Lifter& lifter, const Instruction& inst) {
  enum Part : uint8_t { Low, High, Wide };
  const size_t part = inst.require({"lo", "hi", "wide"});
  const bool sign = isSigned(inst.type());
  Value a = lifter.read(inst, 1);
  Value b = lifter.read(inst, 2);
  const unsigned width = a.width();
  const bool isShort = inst.is(Opcode::Mul24) || inst.is(Opcode::Mad24);
  if (isShort) {
    for (Value* factor : {&a, &b}) *factor = sign ? signedShiftRight(*factor << 8, 8) : *factor & 0xffffff;
  }
  if (part == Low) return a * b;
  const Value whole = a.resized(2 * width, sign) * b.resized(2 * width, sign);
  return part == Wide ? whole : whole.field(isShort ? 16 : width, width);
}

}  // namespace

void liftAdd(Lifter& lifter, const Instruction& inst) {
  if (isFloat(inst.type())) return liftFloat(lifter, inst);
  lifter.define(inst, forEachHalf(lifter, inst, [&](Value a, Value b) { return addOrSubtract(lifter, inst, a, b); }));
}

void liftMultiply(Lifter& lifter, const Instruction& inst) {
  if (isFloat(inst.type())) return liftFloat(lifter, inst);
  const Value product = productOf(lifter, inst);
  if (inst.is(Opcode::Mul) || inst.is(Opcode::Mul24)) return lifter.define(inst, product);
  const Value addend = lifter.read(inst, 3, inst.has("wide") ? Type::B64 : inst.type());
  lifter.define(inst, addOrSubtract(lifter, inst, product, addend.resized(product.width())));
}

/// A GPU gives all ones for a quotient or a remainder by zero, and wraps the least integer divided by -1.
void liftDivide(Lifter& lifter, const Instruction& inst) {
  if (isFloat(inst.type())) return liftFloat(lifter, inst);
  const bool wantsQuotient = inst.is(Opcode::Div);
  const Value a = lifter.read(inst, 1);
  const Value b = lifter.read(inst, 2);
  if (!isSigned(inst.type())) {
    const Value divisor = greater(b, 1);
    return lifter.define(inst, select(differs(b, 0), wantsQuotient ? a / divisor : a % divisor, -1));
  }
  const Value isOrdinary = b + 1 > 1;
  const Value divisor = select(isOrdinary, b, 1);
  const auto operation = wantsQuotient ? llvm::Instruction::SDiv : llvm::Instruction::SRem;
  const Value ordinary = a.with(lifter.builder().CreateBinOp(operation, a.get(), divisor.get()));
  lifter.define(inst, select(isOrdinary, ordinary, wantsQuotient ? -a | ~b : ~b));
}

void liftSign(Lifter& lifter, const Instruction& inst) {
  if (isFloat(inst.type())) return liftFloat(lifter, inst);
  const Value a = lifter.read(inst, 1);
  lifter.define(inst, inst.is(Opcode::Neg) ? -a : magnitude(a));
}

void liftMinMax(Lifter& lifter, const Instruction& inst) {
  if (isFloat(inst.type())) return liftFloat(lifter, inst);
  const bool sign = isSigned(inst.type());
  const auto choose = [&](Value a, Value b) {
    const Value chosen = inst.is(Opcode::Min) ? lesser(a, b, sign) : greater(a, b, sign);
    return inst.has("relu") ? greater(chosen, 0, true) : chosen;
  };
  lifter.define(inst, forEachHalf(lifter, inst, choose));
}

void liftAbsoluteDifference(Lifter& lifter, const Instruction& inst) {
  const bool sign = isSigned(inst.type());
  const Value a = lifter.read(inst, 1);
  const Value b = lifter.read(inst, 2);
  lifter.define(inst, greater(a, b, sign) - lesser(a, b, sign) + lifter.read(inst, 3));
}

void liftDotProduct(Lifter& lifter, const Instruction& inst) {
  const Value left = lifter.read(inst, 1, Type::B32), right = lifter.read(inst, 2, Type::B32);
  Value sum = lifter.read(inst, 3, Type::B32);
  if (inst.is(Opcode::Dp4a)) {
    const uint32_t signs = (isSigned(inst.type(0)) ? 1 : 0) | (isSigned(inst.type(1)) ? 2 : 0);
    return lifter.define(inst, sum.with(ir::create(sum.builder(), ir::Op::DotBytes, signs, sum.type(),
                                                   {left.get(), right.get(), sum.get()})));
  }
  const size_t firstByte = 2 * inst.require({"lo", "hi"});
  const Values a = split(left, 16), b = split(right, 8);
  for (size_t i = 0; i < a.size(); ++i) {
    sum = sum + a[i].resized(32, isSigned(inst.type(0))) * b[firstByte + i].resized(32, isSigned(inst.type(1)));
  }
  lifter.define(inst, sum);
}

}  // namespace heddle::lift
