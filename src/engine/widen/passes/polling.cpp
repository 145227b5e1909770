#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "engine/ir/ops.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

bool observesOthers(const llvm::Instruction& inst) {
  const ir::Operation operation(&inst);
  if (operation.is(ir::Op::Service)) {
    const auto service = operation.detailAs<abi::Service>();
    return service == abi::Service::Clock || service == abi::Service::Timer;
  }
  return operation.accessesMemory() && operation.access().space != abi::Space::Local &&
         (operation.is(ir::Op::Atomic) || operation.access().order != ir::Order::Weak);
}

/// Follows what is observed through the loop's values. One that is stored may come back by a load, so any plain load
/// from the same space is then followed too.
bool polls(const llvm::Loop& loop) {
  llvm::SmallVector<const llvm::Instruction*> work;
  llvm::SmallVector<const llvm::Instruction*> reloads;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& inst : *block) {
      if (observesOthers(inst)) work.push_back(&inst);
      const ir::Operation load(&inst);
      if (load.is(ir::Op::Load) && abi::isWindowed(load.access().space) &&
          load.access().space != abi::Space::Parameter) {
        reloads.push_back(&inst);
      }
    }
  }
  llvm::SmallPtrSet<const llvm::Instruction*, 32> seen;
  while (!work.empty()) {
    for (const llvm::User* user : work.pop_back_val()->users()) {
      const auto* inst = llvm::cast<llvm::Instruction>(user);
      if (!loop.contains(inst) || !seen.insert(inst).second) continue;
      if (inst->isTerminator()) return true;
      work.push_back(inst);
      if (const ir::Operation store(inst); store.is(ir::Op::Store)) {
        llvm::copy_if(reloads, std::back_inserter(work), [&](const llvm::Instruction* load) {
          return ir::Operation(load).access().space == store.access().space;
        });
      }
    }
  }
  return false;
}

}  // namespace

void yieldInPollingLoops(llvm::Function& kernel) {
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!polls(*loop)) continue;
    llvm::IRBuilder<> ir(loop->getLoopLatch()->getTerminator());
    ir::sync(ir, abi::Sync::Yield);
  }
}

}  // namespace heddle::widen
