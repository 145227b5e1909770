#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "engine/ir/ops.h"
#include "engine/ir/polling.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {
void yieldInPollingLoops(llvm::Function& kernel) {
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (ir::polledBy(*loop, dominators) == nullptr) continue;
    llvm::IRBuilder<> ir(loop->getLoopLatch()->getTerminator());
    ir::sync(ir, abi::Sync::Yield);
  }
}

}  // namespace heddle::widen
