// How a value differs between the lanes of a group.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Instruction.h>

#include <cstdint>
#include <string>

#include "engine/widen/geometry.h"

namespace heddle::widen {

/// A lattice. A linear value is `first + lane * stride` in every lane, idle or not, and wraps as its type does.
/// Uniform is linear with stride 0. Only integers have other strides. An even value is a varying one of the same
/// form, whose stride is known only at run time.
class Shape {
 public:
  static constexpr unsigned kAllZeros = 64;

  /// Nothing is known yet.
  Shape() = default;
  static Shape linear(int64_t stride, unsigned zeros = 0) { return {Kind::Linear, stride, std::min(zeros, kAllZeros)}; }
  static Shape uniform(unsigned zeros = 0) { return linear(0, zeros); }
  static Shape varying() { return {Kind::Varying, 0, 0}; }

  static Shape even() { return {Kind::Even, 0, 0}; }

  bool isUnknown() const { return kind_ == Kind::Unknown; }
  bool isVarying() const { return kind_ == Kind::Even || kind_ == Kind::Varying; }
  /// Linear or even.
  bool isEvenlySpaced() const { return kind_ != Kind::Varying; }
  bool isUniform() const { return !isVarying() && stride_ == 0; }
  int64_t stride() const { return stride_; }
  /// How many low bits of the first lane's value are known to be zero.
  unsigned zeros() const { return zeros_; }
  /// If `width` lanes differ only in bits that are zero in the first, how many low bits those are.
  std::optional<unsigned> laneBits(unsigned width) const;

  Shape join(Shape other) const;
  bool operator==(const Shape&) const = default;
  std::string text() const;

 private:
  enum class Kind : uint8_t { Unknown, Linear, Even, Varying };
  Shape(Kind kind, int64_t stride, unsigned zeros) : stride_(stride), kind_(kind), zeros_(zeros) {}

  int64_t stride_ = 0;
  Kind kind_ = Kind::Unknown;
  uint8_t zeros_ = 0;
};

/// Among which threads shapes are told.
enum class Among : uint8_t {
  Group,
  Block,
  /// Takes it that all threads read the same from one address. That holds for what decides whether they reach a
  /// barrier, but not for every value: a compiler may read ahead for a thread that does not use the result.
  BlockWithoutRaces,
};

using ShapeOf = llvm::function_ref<Shape(const llvm::Value*)>;

Shape shapeOfConstant(const llvm::Value& constant);
/// The shape of any instruction but a phi. Where it is linear, the instruction gives its first lane from those of its
/// operands.
Shape shapeOfResult(const llvm::Instruction& inst, ShapeOf shapeOf, const Geometry& geometry, Among among);

}  // namespace heddle::widen
