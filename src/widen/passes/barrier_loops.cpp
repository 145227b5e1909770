#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "ir/ops.h"
#include "widen/passes/passes.h"

namespace heddle::widen {

void markBarrierLoops(llvm::Function& kernel) {
  constexpr unsigned kMostTurns = 16;
  constexpr unsigned kMostInstructions = 600;
  llvm::DominatorTree dominators(kernel);
  llvm::LoopInfo loops(dominators);
  const llvm::TargetLibraryInfoImpl libraryOfTarget;
  llvm::TargetLibraryInfo library(libraryOfTarget);
  llvm::AssumptionCache assumptions(kernel);
  llvm::ScalarEvolution evolution(kernel, library, assumptions, dominators, loops);
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    unsigned size = 0;
    bool syncs = false;
    for (const llvm::BasicBlock* block : loop->blocks()) {
      size += block->size();
      syncs |=
          llvm::any_of(*block, [](const llvm::Instruction& inst) { return ir::Operation(&inst).is(ir::Op::Sync); });
    }
    const unsigned turns = syncs && loop->isInnermost() ? evolution.getSmallConstantTripCount(loop) : 0;
    if (turns == 0 || turns > kMostTurns || turns * size > kMostInstructions) continue;
    // This replaces what LLVM may have noted about not unrolling it.
    loop->setLoopID(nullptr);
    llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", turns);
  }
}

}  // namespace heddle::widen
