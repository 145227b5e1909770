#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

#include "engine/ir/evolution.h"
#include "engine/ir/ops.h"
#include "engine/prepare/passes.h"

namespace heddle::ir {
namespace {

using llvm::Instruction;

/// More reads than these are work on a tile, as in a double-buffered product, where a hand-over would be dear.
constexpr unsigned kMostReads = 4;

bool isBarrier(const Operation& operation) {
  return operation.is(Op::Sync) && abi::isBarrier(operation.detailAs<abi::Sync>());
}
bool reads(const Operation& operation, abi::Space space) {
  return operation.is(Op::Load) && operation.access().space == space;
}
bool writesShared(const Operation& operation) {
  return operation.accessesMemory() && !operation.is(Op::Load) && operation.access().space == abi::Space::Shared;
}

llvm::SmallVector<Operation> readsStraightAfter(Instruction& barrier) {
  llvm::SmallVector<Operation> found;
  for (Instruction* inst = barrier.getNextNode(); inst != nullptr; inst = inst->getNextNode()) {
    const Operation operation(inst);
    if (isBarrier(operation) || writesShared(operation)) break;
    if (reads(operation, abi::Space::Shared)) found.push_back(operation);
  }
  return found;
}

/// The writes to shared memory that follow `start` before the next barrier, and after a read of global memory.
llvm::SmallVector<Operation> lateWritesAfter(Instruction& start) {
  llvm::SmallVector<Operation> found;
  llvm::SmallVector<std::pair<Instruction*, bool>> work = {{&start, false}};
  std::array<llvm::SmallPtrSet<const llvm::BasicBlock*, 16>, 2> seen;
  while (!work.empty()) {
    auto [inst, isLate] = work.pop_back_val();
    for (; !inst->isTerminator() && !isBarrier(Operation(inst)); inst = inst->getNextNode()) {
      const Operation operation(inst);
      isLate |= reads(operation, abi::Space::Global);
      if (isLate && writesShared(operation)) found.push_back(operation);
    }
    if (!inst->isTerminator()) continue;
    for (llvm::BasicBlock* next : llvm::successors(inst)) {
      if (seen[isLate ? 1 : 0].insert(next).second) work.emplace_back(&next->front(), isLate);
    }
  }
  return found;
}

/// A thread that writes where it has read itself is no race.
bool mayMeet(const Operation& read, const Operation& write, llvm::ScalarEvolution& evolution) {
  const auto bytesOf = [&](const Operation& access) {
    const llvm::ConstantRange within(llvm::APInt(32, 0), llvm::APInt(32, access.bytes()));
    return evolution.getUnsignedRange(evolution.getSCEV(access.operand(0))).add(within);
  };
  if (read.operand(0) == write.operand(0) && !llvm::isa<llvm::Constant>(read.operand(0))) return false;
  return !bytesOf(read).intersectWith(bytesOf(write)).isEmptySet();
}

/// The ends of the turns of each loop over tiles that has a loop of barriers inside, and refills shared memory before
/// its first barrier.
llvm::SmallVector<Instruction*> endsOfTiles(llvm::Function& kernel) {
  const auto hasBarrier = [](const llvm::Loop* loop) {
    return llvm::any_of(loop->blocks(), [](const llvm::BasicBlock* block) {
      return llvm::any_of(*block, [](const Instruction& inst) { return Operation(&inst).is(abi::Sync::Barrier); });
    });
  };
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  llvm::SmallVector<Instruction*> ends;
  for (const llvm::Loop* loop : loops) {
    llvm::BasicBlock* latch = loop->getLoopLatch();
    if (latch != nullptr && llvm::any_of(loop->getSubLoops(), hasBarrier) &&
        !lateWritesAfter(*latch->getTerminator()).empty())
      ends.push_back(latch->getTerminator());
  }
  return ends;
}

}  // namespace

void handOverAfterEarlyReads(llvm::Function& kernel) {
  llvm::SmallVector<Instruction*> ends = endsOfTiles(kernel);
  std::optional<Evolution> analyses;
  for (Instruction& inst : llvm::instructions(kernel)) {
    const Operation barrier(&inst);
    if (!barrier.is(abi::Sync::Barrier)) continue;
    const llvm::SmallVector<Operation> early = readsStraightAfter(inst);
    if (early.empty() || early.size() > kMostReads) continue;
    const auto overwrites = [&](const Operation& write) {
      if (!analyses) boundIndices(kernel, std::nullopt), analyses.emplace(kernel);
      return llvm::any_of(early, [&](const Operation& read) { return mayMeet(read, write, analyses->evolution); });
    };
    if (llvm::none_of(lateWritesAfter(*inst.getNextNode()), overwrites)) continue;
    ends.push_back(early.back().next());
  }
  for (Instruction* end : ends) {
    llvm::IRBuilder<> ir(end);
    sync(ir, abi::Sync::HandOver);
  }
}

}  // namespace heddle::ir
