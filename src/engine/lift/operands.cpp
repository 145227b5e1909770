// How the Lifter reads and writes operands.
#include <fmt/core.h>

#include <bit>

#include "engine/lift/families.h"
#include "engine/lift/lift.h"

namespace heddle::lift {

using Kind = Operand::Kind;

llvm::Type* typeOf(ir::Builder& builder, Type type) {
  if (type == Type::F32) return builder.getFloatTy();
  if (type == Type::F64) return builder.getDoubleTy();
  return builder.getIntNTy(bitWidth(type));
}

Values Lifter::wrap(llvm::ArrayRef<llvm::Value*> values) {
  Values wrapped;
  for (llvm::Value* value : values) wrapped.push_back(wrap(value));
  return wrapped;
}

Value Lifter::newLocal(uint32_t bytes, uint32_t alignment) {
  return wrap(ir::local(builder_, program_.nextLocalId++, bytes, alignment));
}

Value Lifter::stackArea(uint32_t bytes) {
  constexpr uint32_t kAlignment = 16;
  if (!stackAreaId_) stackAreaId_ = program_.nextLocalId++;
  return wrap(ir::local(builder_, *stackAreaId_, bytes, kAlignment));
}

Value Lifter::addressOfVariable(uint32_t index) {
  const ptx::Variable& variable = program_.module.variables[index];
  if (isOpaque(variable.type)) refuse("texture and surface references; use texture and surface objects");
  if (variable.space == ptx::StateSpace::Local) {
    return wrap(ir::local(builder_, kFirstLocalVariableId + index, variable.bytes, variable.alignment));
  }
  if (variable.space == ptx::StateSpace::Shared) {
    const auto slot = std::ranges::find(program_.layout.shared, index, &ptx::SharedSlot::variable);
    return wrap(ir::shared(builder_, index, slot->offset));
  }
  if (variable.linkage == ptx::Linkage::Extern) {
    fail(fmt::format("the variable '{}' is not defined; link the file that defines it", variable.name));
  }
  return wrap(ir::variable(builder_, index));
}

Value Lifter::readName(const Operand& operand) {
  switch (operand.kind) {
    case Kind::Register:
      return registers_.read(operand.index, typeOf(builder_, operand.type));
    case Kind::Special:
      return readSpecialRegister(*this, operand);
    case Kind::Variable:
      return addressOfVariable(operand.index);
    case Kind::Element: {
      const Value start = readName(operand.elements[0]);
      const Value index = read(operand.elements[1], operand.elements[1].type).signResized(start.width());
      return start + index * (bitWidth(operand.type) / 8);
    }
    case Kind::Parameter:
      return parameters_.addressOf(operand.index);
    case Kind::Function:
      return integer(64, ptx::functionAddress(program_.module.functions[operand.index]));
    default:
      fail("an operand is not a register, a constant or a variable");
  }
}

/// A float literal is converted to a float of another width, and otherwise keeps its bits.
Value Lifter::readLiteral(const Operand& operand, Type type) {
  llvm::Type* wanted = typeOf(builder_, type);
  const Value literal = integer(64, operand.value);
  if (operand.is(Kind::Integer)) {
    if (wanted->isFloatingPointTy()) return wrap(builder_.CreateSIToFP(literal.get(), wanted));
    return type == Type::Pred ? differs(literal, 0) : literal.signResized(bitWidth(type));
  }
  const Value real = literal.resized(bitWidth(operand.type)).asFloat();
  if (bitWidth(type) != 32 && type != Type::F64) return real.bits().resized(bitWidth(type));
  return real.toFloat(bitWidth(type)).as(wanted);
}

Value Lifter::read(const Operand& operand, Type type) {
  if (operand.is(Kind::Integer) || operand.is(Kind::Float)) return readLiteral(operand, type);
  if (operand.is(Kind::List) && operand.elements.size() == 1) return read(operand.elements[0], type);
  Value value = readName(operand);
  if (value.width() != bitWidth(type)) value = value.bits().resized(bitWidth(type));
  value = value.as(typeOf(builder_, type));
  if (operand.value != 0) value = value + operand.value;
  if (!operand.isNegated) return value;
  return type == Type::Pred ? ~value : -value;
}

Values Lifter::readAll(const Operand& list, Type type, size_t count) {
  if (elementsOf(list).size() != count) fail(fmt::format("an operand must have {} elements", count));
  Values values;
  for (const Operand& element : elementsOf(list)) values.push_back(read(element, type));
  return values;
}

void Lifter::assign(Registers::Id id, Value value) {
  registers_.write(id, guard_ ? select(*guard_, value, registers_.read(id, value.type())) : value);
}

void Lifter::write(const Operand& operand, Value value, Type type) {
  if (operand.is(Kind::Sink)) return;
  if (operand.is(Kind::List) && operand.elements.size() == 1) return write(operand.elements[0], value, type);
  if (!operand.is(Kind::Register)) fail("its destination is not a register");
  const unsigned width = bitWidth(operand.type);
  if (value.width() != width) value = value.bits().resized(width, isSigned(type));
  assign(operand.index, value.as(typeOf(builder_, operand.type)));
}

void Lifter::writeAll(const Operand& list, llvm::ArrayRef<Value> values, Type type) {
  if (elementsOf(list).size() != values.size()) fail(fmt::format("its result has {} elements", values.size()));
  for (const auto& [element, value] : llvm::zip(elementsOf(list), values)) write(element, value, type);
}

Value Lifter::readHidden(Hidden which) {
  return registers_.read(firstHidden_ + static_cast<unsigned>(which),
                         builder_.getIntNTy(which == Hidden::Carry ? 1 : 32));
}

void Lifter::writeHidden(Hidden which, Value value) { assign(firstHidden_ + static_cast<unsigned>(which), value); }

}  // namespace heddle::lift
