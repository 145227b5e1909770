#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "engine/instrument/passes.h"
#include "engine/instrument/site_table.h"
#include "engine/ir/probe_op.h"

namespace heddle::ir {
namespace {

/// The last load of a loop that changes nothing, and reads only by plain loads. Otherwise null.
const llvm::Instruction* spinningLoad(const llvm::Loop& loop) {
  if (!loop.getHeader()->phis().empty()) return nullptr;
  const llvm::Instruction* load = nullptr;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      const Operation operation(&instruction);
      if (operation.is(Op::Probe)) continue;
      if (instruction.mayWriteToMemory()) return nullptr;
      if (operation.is(Op::Load) && instruction.mayReadFromMemory()) load = &instruction;
    }
  }
  return load;
}

}  // namespace

void yieldInPlainSpins(llvm::Function& function, SiteTable& table) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    const llvm::Instruction* load = spinningLoad(*loop);
    if (load == nullptr || loop->getLoopLatch() == nullptr) continue;
    llvm::IRBuilder<> ir(loop->getLoopLatch()->getTerminator());
    ProbeOp().write(ir, table.add(siteOf(abi::ProbeKind::Reach), *load));
    sync(ir, abi::Sync::Yield);
  }
}

}  // namespace heddle::ir
