#include "engine/lift/value.h"

#include "engine/lift/instruction.h"

namespace heddle::lift {
namespace {

using Binary = llvm::Instruction::BinaryOps;
using Predicate = llvm::CmpInst::Predicate;

/// PTX such as `shl.f32` ends here, before LLVM sees it.
void expectFit(bool fits) {
  if (!fits) fail("it does not take operands of this type");
}

Value binary(Binary forIntegers, Binary forFloats, Value a, const Term& b) {
  return a.with(a.builder().CreateBinOp(a.isFloat() ? forFloats : forIntegers, a.get(), a.like(b).get()));
}

Value bitwise(Binary operation, Value a, const Term& b) {
  expectFit(!a.isFloat());
  return binary(operation, operation, a, b);
}

}  // namespace

std::optional<uint64_t> Value::constant() const {
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(value_);
  return known != nullptr ? known->getValue().tryZExtValue() : std::nullopt;
}

Value Value::like(const Term& term) const {
  if (const auto* value = std::get_if<Value>(&term.state_)) {
    expectFit(value->type() == type());
    return *value;
  }
  if (const auto* integer = std::get_if<int64_t>(&term.state_)) {
    if (isFloat()) return with(llvm::ConstantFP::get(type(), static_cast<double>(*integer)));
    return with(builder_->getInt(llvm::APInt(64, *integer).sextOrTrunc(width())));
  }
  expectFit(isFloat());
  return with(llvm::ConstantFP::get(type(), std::get<double>(term.state_)));
}

Value Value::resized(unsigned width) const {
  expectFit(!isFloat());
  return with(builder_->CreateZExtOrTrunc(value_, builder_->getIntNTy(width)));
}

Value Value::signResized(unsigned width) const {
  expectFit(!isFloat());
  return with(builder_->CreateSExtOrTrunc(value_, builder_->getIntNTy(width)));
}

Value Value::field(unsigned first, unsigned width) const {
  expectFit(first < this->width());
  return (*this >> first).resized(width);
}

Value Value::isNegative() const { return compare(Predicate::ICMP_SLT, bits(), 0); }

Value Value::as(llvm::Type* type) const {
  expectFit(type->getScalarSizeInBits() == width());
  return with(builder_->CreateBitCast(value_, type));
}

Value Value::bits() const { return as(builder_->getIntNTy(width())); }

Value Value::asFloat() const { return as(width() == 64 ? builder_->getDoubleTy() : builder_->getFloatTy()); }

Value Value::toFloat(unsigned width) const {
  expectFit(isFloat());
  return with(builder_->CreateFPCast(value_, width == 64 ? builder_->getDoubleTy() : builder_->getFloatTy()));
}

Value operator+(Value a, const Term& b) { return binary(Binary::Add, Binary::FAdd, a, b); }
Value operator-(Value a, const Term& b) { return binary(Binary::Sub, Binary::FSub, a, b); }
Value operator*(Value a, const Term& b) { return binary(Binary::Mul, Binary::FMul, a, b); }
Value operator/(Value a, const Term& b) { return binary(Binary::UDiv, Binary::FDiv, a, b); }
Value operator%(Value a, const Term& b) { return bitwise(Binary::URem, a, b); }
Value operator&(Value a, const Term& b) { return bitwise(Binary::And, a, b); }
Value operator|(Value a, const Term& b) { return bitwise(Binary::Or, a, b); }
Value operator^(Value a, const Term& b) { return bitwise(Binary::Xor, a, b); }
Value operator-(Value a) { return a.isFloat() ? a.with(a.builder().CreateFNeg(a.get())) : a.like(0) - a; }
Value operator~(Value a) { return a ^ -1; }

Value operator<<(Value a, const Term& count) { return bitwise(Binary::Shl, a, count); }
Value operator>>(Value a, const Term& count) { return bitwise(Binary::LShr, a, count); }
Value signedShiftRight(Value a, const Term& count) { return bitwise(Binary::AShr, a, count); }

Value compare(Predicate predicate, Value a, const Term& b) {
  expectFit(llvm::CmpInst::isFPPredicate(predicate) == a.isFloat());
  return a.with(a.builder().CreateCmp(predicate, a.get(), a.like(b).get()));
}

Value equal(Value a, const Term& b) { return compare(a.isFloat() ? Predicate::FCMP_OEQ : Predicate::ICMP_EQ, a, b); }
Value differs(Value a, const Term& b) { return compare(a.isFloat() ? Predicate::FCMP_UNE : Predicate::ICMP_NE, a, b); }

Value operator<(Value a, const Term& b) {
  return compare(a.isFloat() ? Predicate::FCMP_OLT : Predicate::ICMP_ULT, a, b);
}

Value operator<=(Value a, const Term& b) {
  return compare(a.isFloat() ? Predicate::FCMP_OLE : Predicate::ICMP_ULE, a, b);
}

Value operator>(Value a, const Term& b) { return a.like(b) < a; }
Value operator>=(Value a, const Term& b) { return a.like(b) <= a; }
Value isNan(Value a) { return compare(Predicate::FCMP_UNO, a, 0); }

Value select(Value condition, Value ifTrue, const Term& ifFalse) {
  expectFit(condition.width() == 1);
  return ifTrue.with(ifTrue.builder().CreateSelect(condition.get(), ifTrue.get(), ifTrue.like(ifFalse).get()));
}

Value intrinsic(llvm::Intrinsic::ID id, llvm::ArrayRef<Value> operands) {
  const Value first = operands.front();
  if (operands.size() == 2)
    return first.with(first.builder().CreateBinaryIntrinsic(id, first.get(), operands[1].get()));
  return first.with(first.builder().CreateIntrinsic(id, {first.type()}, unwrap(operands)));
}

Value lesser(Value a, const Term& b, bool isSigned) {
  expectFit(!a.isFloat());
  return intrinsic(isSigned ? llvm::Intrinsic::smin : llvm::Intrinsic::umin, {a, a.like(b)});
}

Value greater(Value a, const Term& b, bool isSigned) {
  expectFit(!a.isFloat());
  return intrinsic(isSigned ? llvm::Intrinsic::smax : llvm::Intrinsic::umax, {a, a.like(b)});
}

Value magnitude(Value a) {
  if (a.isFloat()) return intrinsic(llvm::Intrinsic::fabs, {a});
  return intrinsic(llvm::Intrinsic::abs, {a, a.with(a.builder().getFalse())});
}

Value fma(Value a, const Term& b, const Term& c) {
  expectFit(a.isFloat());
  return intrinsic(llvm::Intrinsic::fma, {a, a.like(b), a.like(c)});
}

Value copySign(Value size, Value sign) {
  expectFit(size.isFloat());
  return intrinsic(llvm::Intrinsic::copysign, {size, size.like(sign)});
}

Value leadingZeros(Value a) { return intrinsic(llvm::Intrinsic::ctlz, {a.bits(), a.with(a.builder().getFalse())}); }
Value trailingZeros(Value a) { return intrinsic(llvm::Intrinsic::cttz, {a.bits(), a.with(a.builder().getFalse())}); }

Value concatenate(llvm::ArrayRef<Value> parts) {
  unsigned width = 0;
  for (const Value part : parts) width += part.width();
  expectFit(width > 0 && width <= 128);
  Value whole = parts.front().bits().resized(width);
  unsigned filled = parts.front().width();
  for (const Value part : parts.drop_front()) {
    whole = whole | part.bits().resized(width) << filled;
    filled += part.width();
  }
  return whole;
}

Values split(Value whole, unsigned width) {
  expectFit(width > 0 && whole.width() % width == 0);
  Values parts;
  for (unsigned first = 0; first < whole.width(); first += width) parts.push_back(whole.bits().field(first, width));
  return parts;
}

ir::Values unwrap(llvm::ArrayRef<Value> values) {
  ir::Values plain;
  for (const Value value : values) plain.push_back(value.get());
  return plain;
}

}  // namespace heddle::lift
