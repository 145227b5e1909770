#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "engine/ir/evolution.h"
#include "engine/widen/finish/finish.h"

namespace heddle::widen {
namespace {

using llvm::SCEV;
using llvm::Value;

void countToZero(llvm::Loop& loop, llvm::ScalarEvolution& evolution, llvm::SCEVExpander& expander) {
  llvm::BasicBlock* latch = loop.getLoopLatch();
  if (!loop.isInnermost() || latch == nullptr || loop.getLoopPreheader() == nullptr || !loop.isLoopExiting(latch))
    return;
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(latch->getTerminator());
  llvm::Instruction* before = loop.getLoopPreheader()->getTerminator();
  const SCEV* later = evolution.getExitCount(&loop, latch);
  if (branch == nullptr || llvm::isa<llvm::SCEVCouldNotCompute>(later) || !expander.isSafeToExpandAt(later, before) ||
      evolution.getTypeSizeInBits(later->getType()) > 64)
    return;

  llvm::IRBuilder<> ir(loop.getHeader(), loop.getHeader()->begin());
  llvm::Type* word = ir.getInt64Ty();
  const SCEV* turns = evolution.getAddExpr(evolution.getNoopOrZeroExtend(later, word), evolution.getOne(word));
  struct Walk {
    llvm::Use* address;
    Value* end;
    llvm::ConstantInt* step;
  };
  llvm::SmallVector<Walk> walks;
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& inst : *block) {
      if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(inst)) continue;
      llvm::Use& address = inst.getOperandUse(llvm::isa<llvm::StoreInst>(inst) ? 1 : 0);
      const auto* walk = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(address));
      if (walk == nullptr || walk->getLoop() != &loop) continue;
      const auto* step = llvm::dyn_cast<llvm::SCEVConstant>(walk->getStepRecurrence(evolution));
      if (step == nullptr || !expander.isSafeToExpandAt(walk->getStart(), before)) continue;
      const SCEV* end = walk->evaluateAtIteration(turns, evolution);
      walks.push_back({&address, expander.expandCodeFor(end, address->getType(), before), step->getValue()});
    }
  }
  if (walks.empty()) return;

  Value* first = expander.expandCodeFor(evolution.getNegativeSCEV(turns), word, before);
  llvm::PHINode* counter = ir.CreatePHI(word, 2);
  for (const Walk& walk : walks) {
    ir.SetInsertPoint(llvm::cast<llvm::Instruction>(walk.address->getUser()));
    walk.address->set(ir.CreatePtrAdd(walk.end, ir.CreateMul(counter, walk.step)));
  }
  ir.SetInsertPoint(branch);
  Value* next = ir.CreateAdd(counter, ir.getInt64(1));
  counter->addIncoming(first, before->getParent());
  counter->addIncoming(next, latch);
  branch->setCondition(loop.contains(branch->getSuccessor(0)) ? ir.CreateIsNotNull(next) : ir.CreateIsNull(next));
  evolution.forgetLoop(&loop);
}

}  // namespace

void countToZero(llvm::Function& entry) {
  ir::Evolution analyses(entry);
  llvm::SCEVExpander expander(analyses.evolution, entry.getDataLayout(), "end");
  expander.disableCanonicalMode();
  for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) countToZero(*loop, analyses.evolution, expander);
}

}  // namespace heddle::widen
