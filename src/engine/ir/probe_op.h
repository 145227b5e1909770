// Op::Probe, which tells a tool that a thread has come to a site. See abi/probe.h.
#pragma once

#include "abi/probe.h"
#include "engine/ir/ops.h"

namespace heddle::ir {

/// The detail is the site. A tier may leave out the calls that `range` and `filter` allow it to.
struct ProbeOp {
  enum class Filter : uint8_t {
    None,
    Mask,       ///< Lanes whose value is just the lanes that are here need not be told of.
    Arrival,    ///< See abi::ProbeSink::barrier.
    Departure,  ///< See abi::ProbeSink::arrived.
    Round,      ///< See abi::ProbeSink::round.
  };

  llvm::Value* value = nullptr;      ///< An i32 or an i64. Null stands for 0.
  llvm::Value* condition = nullptr;  ///< The threads that are to be told of. Null stands for all.
  llvm::Value* stored = nullptr;     ///< An i32, or null.
  uint32_t range = abi::kNoIndex;
  uint32_t bytes = 0;  ///< Of the access, if there is a range.
  Filter filter = Filter::None;
  /// Where this folds to false, the access lies within a range that has `objectBytes` bytes. Null stands for true.
  llvm::Value* strays = nullptr;
  uint32_t objectBytes = 0;

  void write(Builder& ir, uint32_t site) const {
    Values operands(stored != nullptr ? kStored + 1 : kStored);
    operands[kValue] = value != nullptr ? value : ir.getInt32(0);
    operands[kCondition] = condition != nullptr ? condition : ir.getTrue();
    operands[kRange] = ir.getInt32(range);
    operands[kBytes] = ir.getInt32(bytes);
    operands[kFilter] = ir.getInt32(static_cast<uint32_t>(filter));
    operands[kStrays] = strays != nullptr ? strays : ir.getTrue();
    operands[kObjectBytes] = ir.getInt32(objectBytes);
    if (stored != nullptr) operands[kStored] = stored;
    create(ir, Op::Probe, site, ir.getVoidTy(), operands);
  }

  static ProbeOp read(const Operation& probe) {
    return {.value = probe.operand(kValue),
            .condition = probe.operand(kCondition),
            .stored = probe.operandCount() > kStored ? probe.operand(kStored) : nullptr,
            .range = static_cast<uint32_t>(probe.constant(kRange)),
            .bytes = static_cast<uint32_t>(probe.constant(kBytes)),
            .filter = static_cast<Filter>(probe.constant(kFilter)),
            .strays = probe.operand(kStrays),
            .objectBytes = static_cast<uint32_t>(probe.constant(kObjectBytes))};
  }

  enum Operand : unsigned { kValue, kCondition, kRange, kBytes, kFilter, kStrays, kObjectBytes, kStored };
};

/// Lift's note that the PTX instruction at this offset of the text begins here. `insertProbes` takes them all out.
inline void markInstruction(Builder& ir, uint32_t offset, bool startsBlock) {
  create(ir, Op::Mark, 0, ir.getVoidTy(), {ir.getInt32(offset), ir.getInt1(startsBlock)});
}

}  // namespace heddle::ir
