#include "engine/widen/analysis/shape.h"

#include <bit>
#include <utility>

#include "engine/ir/ops.h"

namespace heddle::widen {
namespace {

using llvm::Instruction;

Shape uniformIf(bool condition) { return condition ? Shape::uniform() : Shape::varying(); }

Shape shapeOfSpecial(ir::Special which, const Geometry& geometry, Among among) {
  const bool inRow = among == Among::Group && geometry.byRows;
  switch (which) {
    case ir::Special::ThreadX:
      if (!inRow) return Shape::varying();
      return Shape::linear(1, geometry.groupsPerRow() == 1 ? Shape::kAllZeros : llvm::Log2_32(geometry.width));
    case ir::Special::ThreadY:
    case ir::Special::ThreadZ:
      return uniformIf(inRow);
    case ir::Special::Lane:
      return among == Among::Group ? Shape::linear(1, Shape::kAllZeros) : Shape::varying();
    case ir::Special::Warp:
      return uniformIf(among == Among::Group);
    default:
      return Shape::uniform();
  }
}

Shape shapeOfSync(const ir::Operation& sync, ShapeOf shapeOf, Among among) {
  const auto isUniform = [&](unsigned operand) {
    return among == Among::Group && shapeOf(sync.operand(operand)).isUniform();
  };
  switch (sync.detailAs<abi::Sync>()) {
    case abi::Sync::BarrierCount:
      return Shape::uniform();
    case abi::Sync::ActiveMask:
      return uniformIf(among == Among::Group);
    case abi::Sync::Ballot:
    case abi::Sync::Reduce:
      return uniformIf(isUniform(0));
    case abi::Sync::Phase:
      return uniformIf(isUniform(0) && isUniform(1));
    case abi::Sync::Shuffle:
      return uniformIf(isUniform(0) && isUniform(2));
    default:
      return Shape::varying();
  }
}

/// Groups run one after another, so a location that others may write differs between them.
bool readsTheSame(ir::Access access, Among among) {
  if (access.space == abi::Space::Local) return false;
  if (among == Among::Group || access.space == abi::Space::Parameter || access.space == abi::Space::Constant)
    return true;
  return among == Among::BlockWithoutRaces && access.order == ir::Order::Weak;
}

Shape shapeOfOperation(const ir::Operation& operation, ShapeOf shapeOf, const Geometry& geometry, Among among) {
  const bool operandsUniform =
      llvm::all_of(operation.call()->args(), [&](const llvm::Value* value) { return shapeOf(value).isUniform(); });
  switch (operation.op()) {
    case ir::Op::Special:
      return shapeOfSpecial(operation.detailAs<ir::Special>(), geometry, among);
    case ir::Op::Load:
      return uniformIf(operandsUniform && readsTheSame(operation.access(), among));
    case ir::Op::Sync:
      return shapeOfSync(operation, shapeOf, among);
    default:
      return uniformIf(operandsUniform && ir::factsOf(operation.op()).lanes == ir::Lanes::ByOperands);
  }
}

/// The shape of an instruction of two linear integers, given their constant right operand if there is one.
class IntegerRules {
 public:
  IntegerRules(const Instruction& inst, Shape left, Shape right, unsigned width)
      : left_(left),
        right_(right),
        width_(width),
        bits_(inst.getOperand(0)->getType()->getIntegerBitWidth()),
        constant_(llvm::dyn_cast<llvm::ConstantInt>(inst.getOperand(1))) {}

  Shape sum(int sign) const {
    return wrapped(leftStride() + sign * static_cast<uint64_t>(right_.stride()),
                   std::min(left_.zeros(), right_.zeros()));
  }

  Shape product() const {
    if (constant_ == nullptr && !bothUniform()) return Shape::varying();
    return wrapped(constant_ != nullptr ? leftStride() * constant() : 0, left_.zeros() + right_.zeros());
  }

  Shape shiftLeft() const {
    if (!shiftsByConstant()) return bothUniform() ? left_ : Shape::varying();
    return wrapped(leftStride() << constant(), left_.zeros() + constant());
  }

  Shape shiftRight() const {
    const std::optional<unsigned> laneBits = left_.laneBits(width_);
    if (!shiftsByConstant() || !laneBits || *laneBits >= bits_) return uniformIf(bothUniform());
    const unsigned count = constant();
    const unsigned zeros = left_.zeros() >= bits_ ? Shape::kAllZeros : left_.zeros() - std::min(left_.zeros(), count);
    if (count >= *laneBits) return Shape::uniform(zeros);
    return std::cmp_greater_equal(std::countr_zero(leftStride()), count) ? Shape::linear(left_.stride() >> count, zeros)
                                                                         : Shape::varying();
  }

  Shape conjunction() const {
    const unsigned zeros = std::max(left_.zeros(), right_.zeros());
    if (bothUniform()) return Shape::uniform(zeros);
    const std::optional<unsigned> laneBits = left_.laneBits(width_);
    if (!laneBits || !right_.isUniform()) return Shape::varying();
    if (right_.zeros() >= *laneBits) return Shape::uniform(zeros);
    if (constant_ == nullptr) return Shape::varying();
    const uint64_t differing = llvm::maskTrailingOnes<uint64_t>(*laneBits) & -(leftStride() & -leftStride());
    if ((constant() & differing) != differing) return Shape::varying();
    return Shape::linear(left_.stride(), constant_->getValue().getActiveBits() <= zeros ? Shape::kAllZeros : zeros);
  }

  /// `or` and `xor`.
  Shape disjunction() const {
    const Shape& moving = left_.isUniform() ? right_ : left_;
    const Shape& fixed = left_.isUniform() ? left_ : right_;
    const std::optional<unsigned> laneBits = moving.laneBits(width_);
    if (!fixed.isUniform() || !laneBits || fixed.zeros() < *laneBits) return Shape::varying();
    return Shape::linear(moving.stride(), std::min(left_.zeros(), right_.zeros()));
  }

  /// All lanes fall on one side of a bound that is aligned as they are.
  Shape comparison(llvm::CmpInst::Predicate predicate) const {
    if (bothUniform()) return Shape::uniform();
    if (llvm::ICmpInst::isEquality(predicate)) return uniformIf(left_.stride() == right_.stride());
    const bool swapped = left_.isUniform();
    if (swapped) predicate = llvm::CmpInst::getSwappedPredicate(predicate);
    const Shape& bound = swapped ? left_ : right_;
    const std::optional<unsigned> laneBits = (swapped ? right_ : left_).laneBits(width_);
    if (!bound.isUniform() || !laneBits || *laneBits >= bits_) return Shape::varying();
    if (llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isGE(predicate))
      return uniformIf(bound.zeros() >= *laneBits);
    return uniformIf(constant_ != nullptr && constant_->getValue().countr_one() >= *laneBits);
  }

 private:
  bool bothUniform() const { return left_.isUniform() && right_.isUniform(); }
  bool shiftsByConstant() const { return constant_ != nullptr && constant() < bits_; }
  uint64_t constant() const { return constant_->getZExtValue(); }
  uint64_t leftStride() const { return left_.stride(); }
  Shape wrapped(uint64_t stride, unsigned zeros) const {
    return Shape::linear(llvm::SignExtend64(stride, bits_), zeros);
  }

  Shape left_, right_;
  unsigned width_, bits_;
  const llvm::ConstantInt* constant_;
};

bool mayBeLinear(const llvm::Type* type) {
  return type->isIntegerTy(32) || type->isIntegerTy(64) || type->isIntegerTy(16);
}

std::optional<Shape> shapeOfBinary(const Instruction& inst, ShapeOf shapeOf, unsigned width) {
  const Shape left = shapeOf(inst.getOperand(0));
  const Shape right = shapeOf(inst.getOperand(1));
  const IntegerRules rules(inst, left, right, width);
  switch (inst.getOpcode()) {
    case Instruction::Add:
      return rules.sum(1);
    case Instruction::Sub:
      return rules.sum(-1);
    case Instruction::Mul:
      return rules.product();
    case Instruction::Shl:
      return rules.shiftLeft();
    case Instruction::LShr:
    case Instruction::AShr:
      return rules.shiftRight();
    case Instruction::And:
      return rules.conjunction();
    case Instruction::Xor:
      if (const auto* ones = llvm::dyn_cast<llvm::ConstantInt>(inst.getOperand(1)); ones && ones->isMinusOne()) {
        return Shape::linear(llvm::SignExtend64(-static_cast<uint64_t>(left.stride()), ones->getBitWidth()));
      }
      [[fallthrough]];
    case Instruction::Or:
      return rules.disjunction();
    case Instruction::ICmp:
      return rules.comparison(llvm::cast<llvm::ICmpInst>(inst).getPredicate());
    default:
      return std::nullopt;
  }
}

Shape evenIf(bool condition) { return condition ? Shape::even() : Shape::varying(); }

bool keepsSpacing(const Instruction& inst, ShapeOf shapeOf) {
  if (!mayBeLinear(inst.getType())) return false;
  const auto isSpaced = [&](const llvm::Value* value) { return shapeOf(value).isEvenlySpaced(); };
  const auto isUniform = [&](unsigned operand) { return shapeOf(inst.getOperand(operand)).isUniform(); };
  if (!llvm::all_of(inst.operand_values(), isSpaced)) return false;
  switch (inst.getOpcode()) {
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Trunc:
    case Instruction::Freeze:
      return true;
    case Instruction::Mul:
      return isUniform(0) || isUniform(1);
    case Instruction::Shl:
      return llvm::isa<llvm::Constant>(inst.getOperand(1));
    case Instruction::Select:
      return isUniform(0);
    default:
      return false;
  }
}

std::optional<Shape> shapeOfCast(const Instruction& inst, Shape source, unsigned width) {
  if (!mayBeLinear(inst.getType())) return std::nullopt;
  if (llvm::isa<llvm::TruncInst>(inst)) {
    return Shape::linear(llvm::SignExtend64(source.stride(), inst.getType()->getIntegerBitWidth()), source.zeros());
  }
  const unsigned sourceBits = inst.getOperand(0)->getType()->getIntegerBitWidth();
  const std::optional<unsigned> laneBits = source.laneBits(width);
  return laneBits && *laneBits < sourceBits ? source : Shape::varying();
}

}  // namespace

std::optional<unsigned> Shape::laneBits(unsigned width) const {
  if (isVarying() || stride_ < 0 || stride_ > INT32_MAX) return std::nullopt;
  const unsigned bits = std::bit_width(static_cast<uint64_t>(stride_) * (width - 1));
  return bits <= zeros_ ? std::optional(bits) : std::nullopt;
}

Shape Shape::join(Shape other) const {
  if (isUnknown()) return other;
  if (other.isUnknown()) return *this;
  if (!isEvenlySpaced() || !other.isEvenlySpaced()) return varying();
  if (isVarying() || other.isVarying() || stride_ != other.stride_) return even();
  return linear(stride_, std::min(zeros_, other.zeros_));
}

std::string Shape::text() const {
  if (isVarying()) return isEvenlySpaced() ? "even" : "varying";
  return stride_ == 0 ? "uniform" : "stride " + std::to_string(stride_);
}

Shape shapeOfConstant(const llvm::Value& constant) {
  const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant);
  if (integer == nullptr) return Shape::uniform();
  return Shape::uniform(integer->isZero() ? Shape::kAllZeros : std::min(integer->getValue().countr_zero(), 63U));
}

Shape shapeOfResult(const Instruction& inst, ShapeOf shapeOf, const Geometry& geometry, Among among) {
  if (const ir::Operation operation(&inst); operation) {
    return geometry.isScalar() && among == Among::Group ? Shape::uniform()
                                                        : shapeOfOperation(operation, shapeOf, geometry, among);
  }
  bool allUniform = true;
  for (const llvm::Value* operand : inst.operand_values()) {
    const Shape shape = shapeOf(operand);
    if (shape.isVarying()) return evenIf(keepsSpacing(inst, shapeOf));
    allUniform &= shape.isUniform();
  }
  std::optional<Shape> shape;
  if (llvm::isa<llvm::SelectInst>(inst) && shapeOf(inst.getOperand(0)).isUniform()) {
    shape = shapeOf(inst.getOperand(1)).join(shapeOf(inst.getOperand(2)));
  } else if (llvm::isa<llvm::FreezeInst>(inst)) {
    shape = shapeOf(inst.getOperand(0));
  } else if (inst.getNumOperands() > 0 && mayBeLinear(inst.getOperand(0)->getType())) {
    if (llvm::isa<llvm::BinaryOperator, llvm::ICmpInst>(inst)) shape = shapeOfBinary(inst, shapeOf, geometry.width);
    if (llvm::isa<llvm::CastInst>(inst)) shape = shapeOfCast(inst, shapeOf(inst.getOperand(0)), geometry.width);
  }
  const Shape result = shape.value_or(uniformIf(allUniform));
  return result.isVarying() ? evenIf(keepsSpacing(inst, shapeOf)) : result;
}

}  // namespace heddle::widen
