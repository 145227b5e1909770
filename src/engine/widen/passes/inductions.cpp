#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

using llvm::Value;

void splitInduction(llvm::PHINode& phi, const llvm::Loop& loop) {
  llvm::BasicBlock* preheader = loop.getLoopPreheader();
  llvm::BasicBlock* latch = loop.getLoopLatch();
  Value* start = phi.getIncomingValueForBlock(preheader);
  llvm::SmallVector<Value*, 4> steps;
  if (llvm::isa<llvm::Constant>(start) || !findSteps(phi, loop, steps)) return;

  llvm::IRBuilder<> ir(&phi);
  llvm::PHINode* moved = ir.CreatePHI(phi.getType(), 2);
  ir.SetInsertPoint(latch->getTerminator());
  Value* next = moved;
  for (Value* step : steps) next = ir.CreateAdd(next, step);
  moved->addIncoming(ir.getInt64(0), preheader);
  moved->addIncoming(next, latch);
  ir.SetInsertPoint(phi.getParent()->getFirstInsertionPt());
  phi.replaceAllUsesWith(ir.CreateAdd(start, moved));
  phi.eraseFromParent();
}

}  // namespace

bool findSteps(const llvm::PHINode& phi, const llvm::Loop& loop, llvm::SmallVectorImpl<Value*>& steps) {
  for (Value* value = phi.getIncomingValueForBlock(loop.getLoopLatch()); value != &phi;) {
    auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(value);
    if (sum == nullptr || sum->getOpcode() != llvm::Instruction::Add) return false;
    const unsigned step = loop.isLoopInvariant(sum->getOperand(0)) ? 0 : 1;
    if (!loop.isLoopInvariant(sum->getOperand(step))) return false;
    steps.push_back(sum->getOperand(step));
    value = sum->getOperand(1 - step);
  }
  return true;
}

void splitInductions(llvm::Function& kernel) {
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    for (llvm::PHINode& phi : llvm::make_early_inc_range(loop->getHeader()->phis())) {
      if (phi.getType()->isIntegerTy(64)) splitInduction(phi, *loop);
    }
  }
}

}  // namespace heddle::widen
