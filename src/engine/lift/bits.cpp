// Logic, shifts and bit fields. PTX clamps a count to the width; in LLVM such a count gives poison.
#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

Value countFor(Value value, Value count) { return lesser(count, value.width() - 1).resized(value.width()); }

Value shiftLeft(Value value, Value count) { return select(count < value.width(), value << countFor(value, count), 0); }

Value shiftRight(Value value, Value count, bool isSigned) {
  if (isSigned) return signedShiftRight(value, countFor(value, count));
  return select(count < value.width(), value >> countFor(value, count), 0);
}

/// The low `count` bits, in the type of `model`.
Value lowBits(Value model, Value count) { return ~shiftLeft(model.like(-1), count); }

/// A count that .wrap takes modulo 32, and that .clamp leaves.
Value readCount(Lifter& lifter, const Instruction& inst, size_t index) {
  const Value count = lifter.read(inst, index, Type::U32);
  if (inst.has("wrap")) return count & 31;
  if (!inst.has("clamp")) fail("it needs .clamp or .wrap");
  return count;
}

/// The function of `inputs` that has this truth table, in which the first input is the highest bit of the row.
Value applyTable(unsigned table, llvm::ArrayRef<Value> inputs) {
  const Value first = inputs.front();
  const unsigned rows = 1U << (inputs.size() - 1);
  const unsigned all = (1U << rows) - 1;
  const auto rest = [&](unsigned half) {
    return inputs.size() == 1 ? first.like(half != 0 ? -1 : 0) : applyTable(half, inputs.drop_front());
  };
  const unsigned ifClear = table & all;
  const unsigned ifSet = (table >> rows) & all;
  if (ifSet == all) return first | rest(ifClear);
  return rest(ifClear) ^ (first & rest(ifClear ^ ifSet));
}

/// One byte of `prmt`'s result. The selector's high bit spreads the byte's sign.
Value pickByte(Value low, Value high, Value selector) {
  const Value byte = select(equal(selector & 4, 0), low, high) >> ((selector & 3) << 3);
  return select(equal(selector & 8, 0), byte, signedShiftRight(byte << 24, 31)) & 0xff;
}

}  // namespace

void liftLogic(Lifter& lifter, const Instruction& inst) {
  const Value a = lifter.read(inst, 1);
  if (inst.is(Opcode::Not)) return lifter.define(inst, ~a);
  if (inst.is(Opcode::Cnot)) return lifter.define(inst, equal(a, 0).resized(a.width()));
  const Value b = lifter.read(inst, 2);
  if (inst.is(Opcode::Xor)) return lifter.define(inst, a ^ b);
  lifter.define(inst, inst.is(Opcode::And) ? a & b : a | b);
}

void liftTruthTable(Lifter& lifter, const Instruction& inst) {
  const std::optional<uint64_t> table = lifter.read(inst, 4).constant();
  if (!table) fail("its truth table is not a constant");
  const Value result = applyTable(*table, {lifter.read(inst, 1), lifter.read(inst, 2), lifter.read(inst, 3)});
  const std::optional<size_t> combination = inst.take({"and", "or"});
  if (!combination) return lifter.define(inst, result);
  const Value other = lifter.read(inst, 5, Type::Pred);
  lifter.writeAll(inst.operand(0),
                  {result, *combination == 0 ? differs(result, 0) & other : differs(result, 0) | other});
}

void liftShift(Lifter& lifter, const Instruction& inst) {
  const Value value = lifter.read(inst, 1);
  const Value count = lifter.read(inst, 2, Type::U32);
  lifter.define(inst, inst.is(Opcode::Shl) ? shiftLeft(value, count) : shiftRight(value, count, isSigned(inst.type())));
}

void liftFunnelShift(Lifter& lifter, const Instruction& inst) {
  const bool isLeft = inst.require({"l", "r"}) == 0;
  const Value low = lifter.read(inst, 1, Type::B32);
  const Value high = lifter.read(inst, 2, Type::B32);
  const Value count = readCount(lifter, inst, 3);
  const Value shifted = intrinsic(isLeft ? llvm::Intrinsic::fshl : llvm::Intrinsic::fshr, {high, low, count});
  lifter.define(inst, select(count < 32, shifted, isLeft ? low : high));
}

void liftCountBits(Lifter& lifter, const Instruction& inst) {
  const Value a = lifter.read(inst, 1).bits();
  lifter.define(inst, (inst.is(Opcode::Clz) ? leadingZeros(a) : intrinsic(llvm::Intrinsic::ctpop, {a})).resized(32));
}

void liftFindBit(Lifter& lifter, const Instruction& inst) {
  Value a = lifter.read(inst, 1);
  if (isSigned(inst.type())) a = a ^ signedShiftRight(a, a.width() - 1);
  const Value zeros = leadingZeros(a).resized(32);
  lifter.define(inst, inst.has("shiftamt") ? select(differs(a, 0), zeros, -1) : zeros.like(a.width() - 1) - zeros);
}

/// A binary search on the count of ones. A search downwards is one upwards in the reversed mask.
void liftFindNthBit(Lifter& lifter, const Instruction& inst) {
  const Value mask = lifter.read(inst, 1, Type::B32);
  const Value base = lifter.read(inst, 2, Type::B32) & 31;
  const Value offset = lifter.read(inst, 3, Type::S32);
  const Value goesDown = offset.isNegative();
  const Value start = select(goesDown, base ^ 31, base);
  const Value candidates = select(goesDown, intrinsic(llvm::Intrinsic::bitreverse, {mask}), mask) >> start;
  const auto ones = [](Value bits) { return intrinsic(llvm::Intrinsic::ctpop, {bits}); };
  const Value wanted = magnitude(offset);
  Value distance = lifter.word(0);
  for (unsigned step = 16; step > 0; step /= 2) {
    const Value further = distance + step;
    distance = select(ones(candidates & lowBits(mask, further)) < wanted, further, distance);
  }
  const Value exists = select(equal(offset, 0), candidates.resized(1), wanted <= ones(candidates));
  lifter.define(inst, select(exists, select(goesDown, base - distance, base + distance), -1));
}

void liftReverseBits(Lifter& lifter, const Instruction& inst) {
  lifter.define(inst, intrinsic(llvm::Intrinsic::bitreverse, {lifter.read(inst, 1).bits()}));
}

void liftExtractField(Lifter& lifter, const Instruction& inst) {
  const Value a = lifter.read(inst, 1);
  const Value position = lifter.read(inst, 2, Type::U32) & 0xff;
  const Value length = lifter.read(inst, 3, Type::U32) & 0xff;
  const Value shifted = shiftRight(a, position, isSigned(inst.type()));
  if (!isSigned(inst.type())) return lifter.define(inst, shifted & lowBits(a, length));
  const Value spare = countFor(a, length.like(a.width()) - lesser(length, a.width()));
  lifter.define(inst, select(differs(length, 0), signedShiftRight(shifted << spare, spare), 0));
}

void liftInsertField(Lifter& lifter, const Instruction& inst) {
  const Value field = lifter.read(inst, 1);
  const Value position = lifter.read(inst, 3, Type::U32) & 0xff;
  const Value mask = shiftLeft(lowBits(field, lifter.read(inst, 4, Type::U32) & 0xff), position);
  lifter.define(inst, (lifter.read(inst, 2) & ~mask) | (shiftLeft(field, position) & mask));
}

void liftFieldMask(Lifter& lifter, const Instruction& inst) {
  const Value position = readCount(lifter, inst, 1);
  lifter.define(inst, shiftLeft(lowBits(position, readCount(lifter, inst, 2)), position));
}

void liftExtendField(Lifter& lifter, const Instruction& inst) {
  const Value a = lifter.read(inst, 1);
  const Value length = readCount(lifter, inst, 2);
  const Value spare = length.like(32) - lesser(length, 32);
  lifter.define(inst, shiftRight(shiftLeft(a, spare), spare, isSigned(inst.type())));
}

void liftPermute(Lifter& lifter, const Instruction& inst) {
  // A mode stands for four selectors, of which the low two bits of the operand choose one.
  constexpr uint64_t kSelectors[] = {0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
                                     0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  const Value low = lifter.read(inst, 1, Type::B32);
  const Value high = lifter.read(inst, 2, Type::B32);
  Value selectors = lifter.read(inst, 3, Type::B32);
  if (const std::optional<size_t> mode = inst.take({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) {
    selectors = (lifter.integer(64, kSelectors[*mode]) >> ((selectors & 3) << 4).resized(64)).resized(32);
  }
  Value result = lifter.word(0);
  for (unsigned byte = 0; byte < 4; ++byte)
    result = result | pickByte(low, high, selectors >> (4 * byte)) << (8 * byte);
  lifter.define(inst, result);
}

}  // namespace heddle::lift
