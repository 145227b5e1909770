// The video instructions. They work on parts of registers, extended so far that nothing overflows.
#include <llvm/ADT/StringSwitch.h>

#include "engine/lift/comparison.h"
#include "engine/lift/families.h"

namespace heddle::lift {
namespace {

enum class VideoOperation : uint8_t { Add, Subtract, Average, Distance, Min, Max, Compare, ShiftLeft, ShiftRight };

/// The opcode's name ends with how many elements a register holds, if that is more than one.
VideoOperation videoOperationOf(Opcode opcode) {
  using enum VideoOperation;
  return llvm::StringSwitch<VideoOperation>(llvm::StringRef(ptx::nameOf(opcode)).rtrim("24"))
      .Case("vadd", Add)
      .Case("vsub", Subtract)
      .Case("vavrg", Average)
      .Case("vabsdiff", Distance)
      .Case("vmin", Min)
      .Case("vmax", Max)
      .Case("vset", Compare)
      .Case("vshl", ShiftLeft)
      .Case("vshr", ShiftRight);
}

/// What the mnemonic says. `vset` names no type for its result.
struct VideoForm {
  explicit VideoForm(const Instruction& inst)
      : operation(videoOperationOf(inst.opcode())),
        compares(operation == VideoOperation::Compare),
        resultIsSigned(!compares && isSigned(inst.type(0))),
        aIsSigned(isSigned(inst.type(compares ? 0 : 1))),
        bIsSigned(isSigned(inst.type(compares ? 1 : 2))),
        predicate(compares ? takeComparison(inst, Type::S32) : llvm::CmpInst::ICMP_EQ) {}

  VideoOperation operation;
  bool compares;
  bool resultIsSigned;
  bool aIsSigned;
  bool bIsSigned;
  llvm::CmpInst::Predicate predicate;
};

/// The bits that a selector such as .b2 or .h1 names.
struct Part {
  explicit Part(std::string_view selector) {
    if (selector.empty()) return;
    width = selector[0] == 'b' ? 8 : 16;
    first = selector.size() == 2 ? (selector[1] - '0') * width : 32;
    if (first >= 32) fail("an operand's selector names no part of it");
  }

  unsigned first = 0;
  unsigned width = 32;
};

Value readPart(Lifter& lifter, Operand operand, bool sign, unsigned width) {
  const Part part(operand.suffix);
  operand.isNegated = false;
  return lifter.read(operand, Type::B32).field(part.first, part.width).resized(width, sign);
}

Value clampTo(Value value, unsigned width, bool sign) {
  const int64_t count = int64_t{1} << width;
  return lesser(greater(value, sign ? -count / 2 : 0, true), (sign ? count / 2 : count) - 1, true);
}

Value applyVideo(const Instruction& inst, const VideoForm& form, Value a, Value b) {
  const auto count = [&] { return inst.require({"clamp", "wrap"}) == 0 ? lesser(b, 32) : b & 31; };
  switch (form.operation) {
    case VideoOperation::Add:
      return a + b;
    case VideoOperation::Subtract:
      return a - b;
    case VideoOperation::Average:
      return signedShiftRight(a + b + (~(a + b).isNegative()).resized(a.width()), 1);
    case VideoOperation::Distance:
      return magnitude(a - b);
    case VideoOperation::Min:
      return lesser(a, b, true);
    case VideoOperation::Max:
      return greater(a, b, true);
    case VideoOperation::Compare:
      return compare(form.predicate, a, b).resized(a.width());
    case VideoOperation::ShiftLeft:
      // The hardware keeps 34 bits.
      return signedShiftRight(a << count() << 30, 30);
    default:
      return signedShiftRight(a, count());
  }
}

Value merge(Value into, Value value, unsigned first, unsigned width) {
  const uint32_t mask = llvm::maskTrailingOnes<uint32_t>(width) << first;
  return (into & ~mask) | ((value.resized(32) << first) & mask);
}

/// The element of both sources that a selector such as .b3210 gives to `lane`. Without one, it is `usual`.
Value pickElement(llvm::ArrayRef<Value> elements, std::string_view selector, size_t lane, size_t usual) {
  if (selector.empty()) return elements[usual];
  const size_t index =
      selector.size() == 1 + elements.size() / 2 ? selector[selector.size() - 1 - lane] - '0' : elements.size();
  if (index >= elements.size()) fail("an operand's selector names no part of it");
  return elements[index];
}

}  // namespace

void liftVideo(Lifter& lifter, const Instruction& inst) {
  const VideoForm form(inst);
  const Part target(inst.operand(0).suffix);
  const Value a = readPart(lifter, inst.operand(1), form.aIsSigned, 64);
  Value result = applyVideo(inst, form, a, readPart(lifter, inst.operand(2), form.bIsSigned, 64));
  if (inst.has("sat")) result = clampTo(result, target.width, form.resultIsSigned);
  if (const std::optional<size_t> second = inst.take({"add", "min", "max"})) {
    const Value c = readPart(lifter, inst.operand(3), form.resultIsSigned, 64);
    result = std::array{result + c, lesser(result, c, true), greater(result, c, true)}[*second];
  } else if (target.width < 32) {
    result = merge(lifter.read(inst, 3, Type::B32), result, target.first, target.width);
  }
  lifter.define(inst, result.resized(32));
}

void liftVideoMultiply(Lifter& lifter, const Instruction& inst) {
  const bool negatesProduct = inst.operand(1).isNegated != inst.operand(2).isNegated;
  const bool negatesAddend = inst.operand(3).isNegated;
  const bool sign = isSigned(inst.type(1)) || isSigned(inst.type(2)) || negatesProduct || negatesAddend;
  const unsigned width = inst.has("sat") ? 128 : 64;
  const Value a = readPart(lifter, inst.operand(1), isSigned(inst.type(1)), width);
  const Value product = a * readPart(lifter, inst.operand(2), isSigned(inst.type(2)), width);
  const Value addend = readPart(lifter, inst.operand(3), sign, width);
  Value result = (negatesProduct ? -product : product) + (negatesAddend ? -addend : addend) + (inst.has("po") ? 1 : 0);
  if (const std::optional<size_t> scale = inst.take({"shr7", "shr15"}))
    result = signedShiftRight(result, *scale == 0 ? 7 : 15);
  lifter.define(inst, (inst.has("sat") ? clampTo(result, 32, sign) : result).resized(32));
}

void liftPackedVideo(Lifter& lifter, const Instruction& inst) {
  const VideoForm form(inst);
  const unsigned lanes = ptx::nameOf(inst.opcode()).ends_with('4') ? 4 : 2;
  const unsigned width = 32 / lanes;
  Values elements = split(lifter.read(inst, 1, Type::B32), width);
  elements.append(split(lifter.read(inst, 2, Type::B32), width));
  const std::string_view mask = inst.operand(0).suffix;
  Value result = lifter.read(inst, 3, Type::B32);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    if (!mask.empty() && mask.find(static_cast<char>('0' + lane)) == std::string_view::npos) continue;
    const Value a = pickElement(elements, inst.operand(1).suffix, lane, lane).resized(32, form.aIsSigned);
    const Value b = pickElement(elements, inst.operand(2).suffix, lane, lanes + lane).resized(32, form.bIsSigned);
    Value part = applyVideo(inst, form, a, b);
    if (inst.has("sat")) part = clampTo(part, width, form.resultIsSigned);
    result = inst.has("add") ? result + part : merge(result, part, lane * width, width);
  }
  lifter.define(inst, result);
}

}  // namespace heddle::lift
