#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>

#include "engine/widen/finish/finish.h"

namespace heddle::widen {

void foldLatches(llvm::Function& entry) {
  constexpr size_t kMostInstructions = 6;
  const llvm::DominatorTree dominators(entry);
  const llvm::LoopInfo loops(dominators);
  llvm::SmallVector<llvm::BasicBlock*> latches;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) latches.push_back(loop->getLoopLatch());
  for (llvm::BasicBlock* latch : latches) {
    if (latch == nullptr || latch->getSinglePredecessor() == nullptr || latch->getSingleSuccessor() == nullptr ||
        latch->size() > kMostInstructions)
      continue;
    const auto steps = llvm::make_range(latch->begin(), latch->getTerminator()->getIterator());
    const auto isCheap = [](const llvm::Instruction& inst) {
      return llvm::isa<llvm::BinaryOperator>(inst) && llvm::isSafeToSpeculativelyExecute(&inst);
    };
    if (!llvm::all_of(steps, isCheap)) continue;
    for (llvm::Instruction& step : llvm::make_early_inc_range(steps))
      step.moveBefore(latch->getSinglePredecessor()->getTerminator());
    llvm::TryToSimplifyUncondBranchFromEmptyBlock(latch);
  }
}

}  // namespace heddle::widen
