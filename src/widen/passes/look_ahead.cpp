#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "widen/address_sum.h"
#include "widen/passes/passes.h"

namespace heddle::widen {
namespace {

using llvm::Instruction;
using llvm::Value;

/// How much a value grows in a turn of a loop, or without a loop, from a block to the next. It is only a guess:
/// nothing wraps, and what it cannot follow stands still.
class Rates {
 public:
  Rates(ir::Builder& ir, const llvm::Loop* loop) : ir_(ir), loop_(loop) {}

  /// An i64, or null for none.
  Value* of(const AddressSum& sum) {
    Value* total = of(sum.pointer, 0);
    for (const AddressSum::Term& term : sum.terms)
      total = plus(total, times(of(term.index, 0), ir_.getInt64(term.scale)));
    return total;
  }

 private:
  static constexpr unsigned kDeepest = 8;

  Value* wide(Value* value) { return ir_.CreateSExtOrTrunc(value, ir_.getInt64Ty()); }
  Value* plus(Value* a, Value* b) { return a == nullptr ? b : b == nullptr ? a : ir_.CreateAdd(a, b); }
  Value* times(Value* rate, Value* factor) { return rate == nullptr ? nullptr : ir_.CreateMul(rate, wide(factor)); }

  Value* of(Value* value, unsigned depth) {
    auto* inst = llvm::dyn_cast<Instruction>(value);
    if (inst == nullptr || depth > kDeepest || (loop_ != nullptr && !loop_->contains(inst))) return nullptr;
    if (const ir::Operation operation(inst); operation.is(ir::Op::Special)) {
      return loop_ == nullptr && operation.detailAs<ir::Special>() == ir::Special::BlockX ? ir_.getInt64(1) : nullptr;
    }
    const auto operand = [&](unsigned index) { return of(inst->getOperand(index), depth + 1); };
    switch (inst->getOpcode()) {
      case Instruction::Add:
        return plus(operand(0), operand(1));
      case Instruction::Sub:
        return plus(operand(0), times(operand(1), ir_.getInt64(-1)));
      case Instruction::Mul:
        return plus(times(operand(0), inst->getOperand(1)), times(operand(1), inst->getOperand(0)));
      case Instruction::Shl: {
        const auto* count = llvm::dyn_cast<llvm::ConstantInt>(inst->getOperand(1));
        return count != nullptr ? times(operand(0), ir_.getInt64(uint64_t{1} << (count->getZExtValue() % 64)))
                                : nullptr;
      }
      case Instruction::SExt:
      case Instruction::ZExt:
      case Instruction::Trunc:
        return operand(0);
      case Instruction::PHI:
        return ofInduction(*llvm::cast<llvm::PHINode>(inst));
      default:
        return nullptr;
    }
  }

  Value* ofInduction(const llvm::PHINode& phi) {
    llvm::SmallVector<Value*, 4> steps;
    if (loop_ == nullptr || phi.getParent() != loop_->getHeader() || !findSteps(phi, *loop_, steps)) return nullptr;
    Value* total = nullptr;
    for (Value* step : steps) total = plus(total, wide(step));
    return total;
  }

  ir::Builder& ir_;
  const llvm::Loop* loop_;
};

/// Enough to cover the wait for main memory.
Value* distanceFor(ir::Builder& ir, Value* rate, const llvm::Loop* loop) {
  constexpr int64_t kTurns = 4;
  constexpr int64_t kBlocks = 2;
  constexpr int64_t kLeastBytes = 2048;
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(rate);
  if (known == nullptr || known->isZero() || loop != nullptr)
    return ir.CreateMul(rate, ir.getInt64(loop != nullptr ? kTurns : kBlocks));
  return ir.CreateMul(rate, ir.getInt64(llvm::divideCeil(kLeastBytes, known->getValue().abs().getZExtValue())));
}

bool differsOnlyInOffset(const AddressSum& a, const AddressSum& b) {
  const auto isSame = [](const auto& left, const auto& right) {
    return left.index == right.index && left.scale == right.scale;
  };
  return a.pointer == b.pointer && std::abs(a.offset - b.offset) < 64 && std::ranges::equal(a.terms, b.terms, isSame);
}

}  // namespace

void lookAhead(llvm::Function& kernel) {
  constexpr unsigned kMostStreams = 24;
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  llvm::SmallVector<AddressSum> streams;
  for (Instruction& inst : llvm::instructions(kernel)) {
    const ir::Operation access(&inst);
    if (!(access.is(ir::Op::Load) || access.is(ir::Op::Store)) || access.access().space != abi::Space::Global) continue;
    AddressSum sum = AddressSum::read(access.operand(0));
    const auto covers = [&](const AddressSum& other) { return differsOnlyInOffset(sum, other); };
    if (streams.size() == kMostStreams || llvm::any_of(streams, covers)) continue;
    llvm::IRBuilder<> ir(&inst);
    const llvm::Loop* loop = loops.getLoopFor(inst.getParent());
    Value* rate = Rates(ir, loop).of(sum);
    if (rate == nullptr) continue;
    sum.ahead = distanceFor(ir, rate, loop);
    access.setOperand(0, sum.write(ir));
    streams.push_back(sum);
  }
}

}  // namespace heddle::widen
