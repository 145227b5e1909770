#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "engine/ir/evolution.h"
#include "engine/widen/finish/finish.h"

namespace heddle::widen {
namespace {

using llvm::BasicBlock;
using llvm::SCEV;
using llvm::Value;

bool endsKernel(const BasicBlock* block) {
  for (unsigned steps = 0; steps < 4 && block->getSingleSuccessor() != nullptr; ++steps)
    block = block->getSingleSuccessor();
  return llvm::isa<llvm::UnreachableInst>(block->getTerminator());
}

/// The one block that leaves the loop other than by a fault, or null.
BasicBlock* onlyWayOut(const llvm::Loop& loop) {
  llvm::SmallVector<llvm::Loop::Edge> exits;
  loop.getExitEdges(exits);
  llvm::erase_if(exits, [](const llvm::Loop::Edge& exit) { return endsKernel(exit.second); });
  return exits.size() == 1 ? exits.front().first : nullptr;
}

/// The turns after the first, or null.
const SCEV* laterTurnsOf(const llvm::Loop& loop, const BasicBlock* wayOut, llvm::ScalarEvolution& evolution) {
  const auto callsOut = [](const BasicBlock* block) {
    return llvm::any_of(*block, [](const llvm::Instruction& inst) {
      return llvm::isa<llvm::CallInst>(inst) && !llvm::isa<llvm::IntrinsicInst>(inst);
    });
  };
  if (!loop.isInnermost() || !loop.isLoopSimplifyForm() || wayOut == nullptr || llvm::any_of(loop.blocks(), callsOut))
    return nullptr;
  const SCEV* turns = evolution.getExitCount(&loop, wayOut);
  const bool isKnown =
      !llvm::isa<llvm::SCEVCouldNotCompute>(turns) && evolution.getUnsignedRangeMax(turns).getActiveBits() <= 32;
  return isKnown ? evolution.getTruncateOrZeroExtend(turns, llvm::Type::getInt64Ty(evolution.getContext())) : nullptr;
}

/// `if (place >= room) fault`, with all that is needed to decide it before the loop.
struct Test {
  llvm::BranchInst* branch;
  BasicBlock* fault;
  BasicBlock* preheader;
  Value* fails;
  llvm::SmallVector<std::pair<llvm::PHINode*, Value*>, 2> handedToFault;
};

std::optional<Test> prepareTest(BasicBlock& block, const llvm::Loop& loop, const SCEV* turns,
                                llvm::ScalarEvolution& evolution, llvm::SCEVExpander& expander) {
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  auto* compare =
      branch != nullptr && branch->isConditional() ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition()) : nullptr;
  if (compare == nullptr || compare->getPredicate() != llvm::ICmpInst::ICMP_ULT ||
      loop.contains(branch->getSuccessor(1)))
    return std::nullopt;
  const auto walk = [&](Value* value) -> const llvm::SCEVAddRecExpr* {
    const auto* found =
        value->getType()->isIntegerTy(64) ? llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(value)) : nullptr;
    const bool isSteady = found != nullptr && found->getLoop() == &loop && found->isAffine() &&
                          expander.isSafeToExpand(found->getStart());
    return isSteady && evolution.getSignedRange(found->getStepRecurrence(evolution)).getMinSignedBits() <= 30 ? found
                                                                                                              : nullptr;
  };
  const llvm::SCEVAddRecExpr* place = walk(compare->getOperand(0));
  Test test = {.branch = branch, .fault = branch->getSuccessor(1), .preheader = loop.getLoopPreheader()};
  const auto canLeave = [&](const llvm::PHINode& phi) {
    Value* value = phi.getIncomingValueForBlock(&block);
    return loop.isLoopInvariant(value) || walk(value) != nullptr;
  };
  if (place == nullptr || !loop.isLoopInvariant(compare->getOperand(1)) || !llvm::all_of(test.fault->phis(), canLeave))
    return std::nullopt;

  llvm::IRBuilder<> ir(test.preheader->getTerminator());
  const auto at = [&](const llvm::SCEVAddRecExpr* value, const SCEV* turn) {
    return expander.expandCodeFor(value->evaluateAtIteration(turn, evolution), ir.getInt64Ty(),
                                  test.preheader->getTerminator());
  };
  const SCEV* zero = evolution.getZero(ir.getInt64Ty());
  Value* startsBadly = ir.CreateICmpUGE(at(place, zero), compare->getOperand(1));
  test.fails = ir.CreateOr(startsBadly, ir.CreateICmpUGE(at(place, turns), compare->getOperand(1)));
  for (llvm::PHINode& phi : test.fault->phis()) {
    Value* value = phi.getIncomingValueForBlock(&block);
    if (!loop.isLoopInvariant(value))
      value = ir.CreateSelect(startsBadly, at(walk(value), zero), at(walk(value), turns));
    test.handedToFault.emplace_back(&phi, value);
  }
  return test;
}

void moveBeforeLoop(const Test& test) {
  BasicBlock* preheader = test.preheader;
  BasicBlock* onward = preheader->splitBasicBlock(preheader->getTerminator());
  llvm::BranchInst* early = llvm::BranchInst::Create(test.fault, onward, test.fails);
  early->copyMetadata(*test.branch, {llvm::LLVMContext::MD_prof});
  early->swapProfMetadata();
  llvm::ReplaceInstWithInst(preheader->getTerminator(), early);
  for (const auto& [phi, value] : test.handedToFault) phi->addIncoming(value, preheader);
  test.branch->setCondition(llvm::ConstantInt::getTrue(preheader->getContext()));
}

}  // namespace

void hoistBoundsTests(llvm::Function& entry) {
  llvm::SmallVector<Test> tests;
  {
    ir::Evolution analyses(entry);
    llvm::SCEVExpander expander(analyses.evolution, entry.getDataLayout(), "bound");
    for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
      const BasicBlock* wayOut = onlyWayOut(*loop);
      const SCEV* turns = laterTurnsOf(*loop, wayOut, analyses.evolution);
      if (turns == nullptr || !expander.isSafeToExpand(turns)) continue;
      for (BasicBlock* block : loop->blocks()) {
        if (!analyses.dominators.properlyDominates(block, wayOut)) continue;
        if (std::optional<Test> test = prepareTest(*block, *loop, turns, analyses.evolution, expander))
          tests.push_back(*test);
      }
    }
  }
  for (const Test& test : llvm::reverse(tests)) moveBeforeLoop(test);
}

}  // namespace heddle::widen
