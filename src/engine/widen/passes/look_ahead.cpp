#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "engine/widen/address_sum.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

using llvm::Instruction;
using llvm::Value;

/// How much a value grows in a turn of a loop, or without a loop, from a block to the next. It is only a guess:
/// nothing wraps, and what it cannot follow stands still.
class Rates {
 public:
  Rates(ir::Builder& ir, const llvm::LoopInfo& loops, const llvm::Loop* loop) : ir_(ir), loops_(loops), loop_(loop) {}

  /// An i64, or null for none.
  Value* of(const AddressSum& sum) {
    Value* total = of(sum.pointer, 0);
    for (const AddressSum::Term& term : sum.terms)
      total = plus(total, times(of(term.index, 0), ir_.getInt64(term.scale)));
    return total;
  }

  /// Whether a counter's step is less than its limit, so that the loop may take a second turn. Null if none is seen.
  Value* repeats() {
    for (llvm::PHINode& phi : loop_->getHeader()->phis()) {
      for (llvm::User* next : phi.users()) {
        for (llvm::User* user : next->users()) {
          const auto* test = llvm::dyn_cast<llvm::ICmpInst>(user);
          if (test == nullptr || !test->isRelational() || !loop_->contains(test) ||
              !loop_->isLoopInvariant(test->getOperand(1)))
            continue;
          if (Value* step = ofInduction(phi)) return ir_.CreateICmpSLT(step, wide(test->getOperand(1)));
        }
      }
    }
    return nullptr;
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
        if (loop_ != nullptr) return ofInduction(*llvm::cast<llvm::PHINode>(inst));
        if (!loops_.isLoopHeader(inst->getParent())) return nullptr;
        return of(llvm::cast<llvm::PHINode>(inst)->getIncomingValueForBlock(
                      loops_.getLoopFor(inst->getParent())->getLoopPreheader()),
                  depth + 1);
      default:
        return nullptr;
    }
  }

  Value* ofInduction(const llvm::PHINode& phi) {
    llvm::SmallVector<Value*, 4> steps;
    if (phi.getParent() != loop_->getHeader() || !findSteps(phi, *loop_, steps)) return nullptr;
    Value* total = nullptr;
    for (Value* step : steps) total = plus(total, wide(step));
    return total;
  }

  ir::Builder& ir_;
  const llvm::LoopInfo& loops_;
  const llvm::Loop* loop_;
};

/// Enough to cover the wait for main memory, or null.
Value* distanceInBlocks(ir::Builder& ir, const llvm::LoopInfo& loops, const AddressSum& sum) {
  constexpr int64_t kBlocks = 2;
  constexpr int64_t kLeastBytes = 2048;
  Value* rate = Rates(ir, loops, nullptr).of(sum);
  if (rate == nullptr) return nullptr;
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(rate);
  if (known == nullptr || known->isZero()) return ir.CreateMul(rate, ir.getInt64(kBlocks));
  return ir.CreateMul(rate, ir.getInt64(llvm::divideCeil(kLeastBytes, known->getValue().abs().getZExtValue())));
}

Value* distanceInTurns(ir::Builder& ir, const llvm::LoopInfo& loops, const llvm::Loop& loop, const AddressSum& sum) {
  Rates rates(ir, loops, &loop);
  Value* rate = rates.of(sum);
  if (rate == nullptr) return nullptr;
  bool waits = false, handsOver = false;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const Instruction& inst : *block) {
      if (const ir::Operation operation(&inst); operation.is(ir::Op::Sync))
        (operation.is(abi::Sync::HandOver) ? handsOver : waits) = true;
    }
  }
  // Groups that march down columns would push the rows that they share out of the cache.
  if (handsOver && !waits) return nullptr;
  // A turn with a barrier takes the whole block's time.
  Value* distance = ir.CreateMul(rate, ir.getInt64(waits ? 2 : 4));
  // A grid-stride loop is often launched with a thread for each element.
  Value* repeats = llvm::isa<llvm::Constant>(rate) ? nullptr : rates.repeats();
  Value* otherwise = repeats != nullptr ? distanceInBlocks(ir, loops, sum) : nullptr;
  return otherwise != nullptr ? ir.CreateSelect(repeats, distance, otherwise) : distance;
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
    sum.ahead = loop != nullptr ? distanceInTurns(ir, loops, *loop, sum) : distanceInBlocks(ir, loops, sum);
    if (sum.ahead == nullptr) continue;
    access.setOperand(0, sum.write(ir));
    streams.push_back(sum);
  }
}

}  // namespace heddle::widen
