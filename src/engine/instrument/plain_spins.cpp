#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "engine/instrument/passes.h"
#include "engine/instrument/site_table.h"
#include "engine/ir/polling.h"
#include "engine/ir/probe_op.h"

namespace heddle::ir {
void probePlainSpins(llvm::Function& function, SiteTable& table) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    const llvm::Instruction* load = polledBy(*loop, dominators);
    if (load == nullptr || !Operation(load).is(Op::Load) || Operation(load).access().order != Order::Weak ||
        loop->getLoopLatch() == nullptr)
      continue;
    llvm::IRBuilder<> ir(loop->getLoopLatch()->getTerminator());
    ProbeOp().write(ir, table.add(siteOf(abi::ProbeKind::Reach), *load));
  }
}

}  // namespace heddle::ir
