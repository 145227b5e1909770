// Moves, loads, stores, atomics and fences.
#include "engine/lift/address.h"
#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

using Kind = Operand::Kind;

constexpr unsigned kMaxAccessBits = 256;

/// The operand's parameter, if it names one that is held in registers.
const Operand* parameterInRegisters(Lifter& lifter, const Operand& address) {
  if (address.is(Kind::Variable) || address.is(Kind::Element)) return nullptr;  // `array[i]`
  if (!address.is(Kind::Address)) fail("its address is not in brackets");
  const Operand& base = address.elements.front();
  return base.is(Kind::Parameter) && !lifter.parameters().isInMemory(base.index) ? &base : nullptr;
}

void checkSize(const Instruction& inst) {
  const unsigned width = bitWidth(inst.type());
  if (width < 8 || width * inst.vectorSize() > kMaxAccessBits) fail("no access has this size");
}

/// A value of 128 bits travels as two halves.
Values loadElements(Lifter& lifter, const Instruction& inst, Address address, ir::Access access) {
  if (inst.type() == Type::B128) return {concatenate(load(address, lifter.builder().getInt64Ty(), 2, access))};
  return load(address, typeOf(lifter.builder(), inst.type()), inst.vectorSize(), access);
}

/// The type of each of `count` parts of a value of the instruction's type.
Type partType(const Instruction& inst, size_t count) {
  for (const Type part : {Type::B8, Type::B16, Type::B32, Type::B64, Type::B128}) {
    if (bitWidth(part) * count == bitWidth(inst.type())) return part;
  }
  fail("its list does not fill its type");
}

/// `st.bulk`, which only writes zeros.
void fillShared(Lifter& lifter, const Instruction& inst) {
  inst.take({"weak"});
  const Address start = readAddress(lifter, inst.operand(0), takeSpace(lifter, inst));
  lifter.repeat(lifter.read(inst, 1, Type::U32), 8, [&](Value at) { store(start.plus(at), {lifter.integer(64, 0)}); });
}

}  // namespace

void liftMove(Lifter& lifter, const Instruction& inst) {
  const Operand& target = inst.operand(0);
  const Operand& source = inst.operand(1);
  if (const unsigned count = inst.vectorSize(); count == 4 && source.is(Operand::Kind::Special)) {
    Values components;
    for (const std::string_view suffix : {"x", "y", "z", "w"})
      components.push_back(lifter.read({.kind = source.kind, .text = source.text, .suffix = suffix}, inst.type()));
    lifter.writeAll(target, components);
  } else if (count > 1) {
    lifter.writeAll(target, lifter.readAll(source, inst.type(), count));
  } else if (const size_t parts = source.elements.size(); parts > 1) {
    lifter.define(inst, concatenate(lifter.readAll(source, partType(inst, parts), parts)));
  } else if (target.elements.size() > 1) {
    lifter.writeAll(target, split(lifter.read(inst, 1), bitWidth(partType(inst, target.elements.size()))));
  } else {
    lifter.define(inst, lifter.read(inst, 1));
  }
}

void liftLoad(Lifter& lifter, const Instruction& inst) {
  checkSize(inst);
  const abi::Space space = takeSpace(lifter, inst);
  const ir::Access access = takeOrdering(inst, ir::Order::Weak, ir::Scope::System);
  Values elements;
  if (const Operand* parameter = parameterInRegisters(lifter, inst.operand(1))) {
    const unsigned width = bitWidth(inst.type());
    for (unsigned i = 0; i < inst.vectorSize(); ++i) {
      elements.push_back(lifter.parameters().load(parameter->index, parameter->value + i * width / 8, width));
    }
  } else {
    // .cv fetches again each time, which a program may poll with.
    const ir::Access actual = inst.has("cv") ? ir::Access{.order = ir::Order::Volatile} : access;
    elements = loadElements(lifter, inst, readAddress(lifter, inst.operand(1), space), actual);
  }
  lifter.writeAll(inst.operand(0), elements, inst.type());
}

void liftStore(Lifter& lifter, const Instruction& inst) {
  if (inst.has("async")) return liftAsyncStore(lifter, inst);
  if (inst.has("bulk")) return fillShared(lifter, inst);
  checkSize(inst);
  const abi::Space space = takeSpace(lifter, inst);
  const ir::Access access = takeOrdering(inst, ir::Order::Weak, ir::Scope::System);
  const Values elements = lifter.readAll(inst.operand(1), inst.type(), inst.vectorSize());
  if (const Operand* parameter = parameterInRegisters(lifter, inst.operand(0))) {
    for (const auto& [i, element] : llvm::enumerate(elements)) {
      lifter.parameters().store(parameter->index, parameter->value + i * element.width() / 8, element);
    }
    return;
  }
  store(readAddress(lifter, inst.operand(0), space), inst.type() == Type::B128 ? split(elements[0], 64) : elements,
        access);
}

ir::AtomicKind takeAtomicKind(const Instruction& inst) {
  using enum ir::AtomicKind;
  constexpr ir::AtomicKind kUntyped[] = {Exchange, CompareExchange, And, Or, Xor, Increment, Decrement};
  if (const auto choice = inst.take({"exch", "cas", "and", "or", "xor", "inc", "dec"})) return kUntyped[*choice];
  inst.take({"noftz"});
  const size_t choice = inst.require({"add", "min", "max"});
  const Type type = elementOf(inst.type());
  if (type == Type::F16) return std::array{AddHalf, MinHalf, MaxHalf}[choice];
  if (type == Type::Bf16) return std::array{AddBfloat, MinBfloat, MaxBfloat}[choice];
  if (isFloat(type) && choice != 0) fail("it does not take floats");
  if (isFloat(type)) return AddFloat;
  return isSigned(type) ? std::array{Add, MinSigned, MaxSigned}[choice]
                        : std::array{Add, MinUnsigned, MaxUnsigned}[choice];
}

/// Each element of a vector is atomic by itself.
void liftAtomic(Lifter& lifter, const Instruction& inst) {
  if (inst.has("async")) return liftAsyncStore(lifter, inst);
  checkSize(inst);
  const size_t first = inst.is(Opcode::Atom) ? 1 : 0;
  const Address address = readAddress(lifter, inst.operand(first), takeSpace(lifter, inst));
  ir::Access access = takeOrdering(inst, ir::Order::Relaxed, ir::Scope::Device);
  access.atomic = takeAtomicKind(inst);
  Values results;
  for (const Value value : lifter.readAll(inst.operand(first + 1), inst.type(), inst.vectorSize())) {
    Values operands = {value};
    if (access.atomic == ir::AtomicKind::CompareExchange) operands.push_back(lifter.read(inst, first + 2));
    results.push_back(atomic(address.plus(results.size() * value.width() / 8), operands, access));
  }
  if (inst.is(Opcode::Atom)) lifter.writeAll(inst.operand(0), results, inst.type());
}

void liftFence(Lifter& lifter, const Instruction& inst) {
  const ir::Order usual = inst.is(Opcode::Membar) ? ir::Order::Sequential : ir::Order::AcquireRelease;
  const ir::Access access = takeOrdering(inst, usual, ir::Scope::System);
  if (inst.has("proxy")) return liftProxyFence(lifter, inst);
  inst.take({"mbarrier_init", "sync_restrict::shared::cta", "sync_restrict::shared::cluster"});
  ir::fence(lifter.builder(), access.order, access.scope);
}

/// A function that uses `alloca` has one local object to cut from. The stack pointer is an offset into it.
void liftStack(Lifter& lifter, const Instruction& inst) {
  constexpr uint32_t kAreaBytes = 4096;
  constexpr Lifter::Hidden kTop = Lifter::Hidden::StackTop;
  if (inst.is(Opcode::Stacksave)) return lifter.define(inst, lifter.readHidden(kTop));
  if (inst.is(Opcode::Stackrestore)) return lifter.writeHidden(kTop, lifter.read(inst, 0, Type::U32));
  const Value area = lifter.stackArea(kAreaBytes);
  const Value alignment = inst.operandCount() > 2 ? lifter.read(inst, 2, Type::U32) : lifter.word(8);
  const Value start = (area + lifter.readHidden(kTop) + alignment - 1) & -alignment;
  const Value end = start - area + lesser(lifter.read(inst, 1), kAreaBytes + 1).resized(32);
  lifter.onlyIf(end > kAreaBytes, [&] { lifter.fault(abi::Fault::StackOverflow); });
  lifter.writeHidden(kTop, end);
  lifter.define(inst, start);
}

/// No access looks at the policy.
void liftCachePolicy(Lifter& lifter, const Instruction& inst) {
  while (inst.take({"fractional", "range", "cvt", "global"})) continue;
  lifter.define(inst, lifter.integer(64, 0));
}

}  // namespace heddle::lift
