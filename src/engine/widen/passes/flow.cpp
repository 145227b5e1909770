#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "engine/ir/ops.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {

void isolateLatches(llvm::Function& kernel) {
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    llvm::SmallVector<llvm::BasicBlock*, 2> latches;
    loop->getLoopLatches(latches);
    llvm::SplitBlockPredecessors(loop->getHeader(), latches, ".latch");
  }
}

void endBlocksAtSyncs(llvm::Function& kernel) {
  llvm::SmallVector<llvm::Instruction*> syncs;
  for (llvm::Instruction& inst : llvm::instructions(kernel)) {
    const ir::Operation operation(&inst);
    if (operation.is(ir::Op::Sync) && !operation.is(abi::Sync::ActiveMask)) syncs.push_back(&inst);
  }
  // A split moves all that follows, so the last goes first.
  for (llvm::Instruction* sync : llvm::reverse(syncs)) {
    sync->getParent()->splitBasicBlock(ir::Operation(sync).next());
  }
}

void closeLoops(llvm::Function& kernel) {
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  for (llvm::Loop* loop : loops) llvm::formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

}  // namespace heddle::widen
