// LLVM values with C++ operators, so that an instruction's meaning reads as the formula that it is.
#pragma once

#include <concepts>
#include <cstdint>
#include <variant>

#include "engine/ir/ops.h"

namespace heddle::lift {

class Term;

/// An integer, a float or a double. Each operation on it adds an instruction where its builder stands.
/// Integers are unsigned unless a name says otherwise, and comparisons of floats are as in C.
class Value {
 public:
  Value() = default;
  Value(ir::Builder& builder, llvm::Value* value) : builder_(&builder), value_(value) {}

  llvm::Value* get() const { return value_; }
  ir::Builder& builder() const { return *builder_; }
  /// Another value of the same function.
  Value with(llvm::Value* value) const { return {*builder_, value}; }

  llvm::Type* type() const { return value_->getType(); }
  unsigned width() const { return type()->getScalarSizeInBits(); }
  bool isFloat() const { return type()->isFloatingPointTy(); }
  /// The value of an integer that is known now.
  std::optional<uint64_t> constant() const;
  /// `term` in this value's type.
  Value like(const Term& term) const;

  /// Extends or truncates an integer.
  Value resized(unsigned width) const;
  Value signResized(unsigned width) const;
  Value resized(unsigned width, bool isSigned) const { return isSigned ? signResized(width) : resized(width); }
  /// The `width` bits of an integer from bit `first` on, as an integer of that width.
  Value field(unsigned first, unsigned width) const;
  Value isNegative() const;  ///< The sign bit.

  /// The same bits in another type.
  Value as(llvm::Type* type) const;
  Value bits() const;
  Value asFloat() const;
  /// Converts a float to the float of 32 or 64 bits, to nearest.
  Value toFloat(unsigned width) const;

 private:
  ir::Builder* builder_ = nullptr;
  llvm::Value* value_ = nullptr;
};

using Values = llvm::SmallVector<Value, 4>;

/// A value, or a literal that takes the type of the value beside it.
class Term {
 public:
  Term(Value value) : state_(value) {}
  Term(std::integral auto literal) : state_(static_cast<int64_t>(literal)) {}
  Term(double literal) : state_(literal) {}

 private:
  friend class Value;
  std::variant<Value, int64_t, double> state_;
};

Value operator+(Value a, const Term& b);
Value operator-(Value a, const Term& b);
Value operator*(Value a, const Term& b);
/// An integer divisor must not be 0.
Value operator/(Value a, const Term& b);
Value operator%(Value a, const Term& b);
Value operator&(Value a, const Term& b);
Value operator|(Value a, const Term& b);
Value operator^(Value a, const Term& b);
Value operator-(Value a);
Value operator~(Value a);

/// A count must be below the width, or the result is poison.
Value operator<<(Value a, const Term& count);
Value operator>>(Value a, const Term& count);
Value signedShiftRight(Value a, const Term& count);

Value compare(llvm::CmpInst::Predicate predicate, Value a, const Term& b);
Value equal(Value a, const Term& b);
Value differs(Value a, const Term& b);
Value operator<(Value a, const Term& b);
Value operator<=(Value a, const Term& b);
Value operator>(Value a, const Term& b);
Value operator>=(Value a, const Term& b);
Value isNan(Value a);

Value select(Value condition, Value ifTrue, const Term& ifFalse);
/// Calls an intrinsic that has the type of its first operand.
Value intrinsic(llvm::Intrinsic::ID id, llvm::ArrayRef<Value> operands);
Value lesser(Value a, const Term& b, bool isSigned = false);
Value greater(Value a, const Term& b, bool isSigned = false);
/// Of a float, or of a signed integer.
Value magnitude(Value a);
Value fma(Value a, const Term& b, const Term& c);
Value copySign(Value size, Value sign);
/// Both give the width for 0.
Value leadingZeros(Value a);
Value trailingZeros(Value a);

/// The parts side by side in one integer, the first in its low bits.
Value concatenate(llvm::ArrayRef<Value> parts);
/// The reverse, into integers of `width` bits.
Values split(Value whole, unsigned width);

ir::Values unwrap(llvm::ArrayRef<Value> values);

}  // namespace heddle::lift
