#include "toolchain/lower/guarded_addresses.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace heddle::compiler {
namespace {

/// Each pointer takes two registers for the whole loop.
constexpr size_t kMostPointers = 4;

/// The index of `base[index]`, if it is a signed sum that grows by one in each iteration.
const llvm::SCEVAddRecExpr* steppingIndex(llvm::Instruction& address, const llvm::Loop& loop,
                                          llvm::ScalarEvolution& evolution) {
  using namespace llvm::PatternMatch;
  llvm::Value* index = nullptr;
  if (!llvm::isa<llvm::GetElementPtrInst>(address) || address.getNumOperands() != 2 ||
      !loop.isLoopInvariant(address.getOperand(0)) || !match(address.getOperand(1), m_SExtLike(m_Value(index))) ||
      !index->getType()->isIntegerTy(32))
    return nullptr;
  const auto* steps = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(index));
  return steps != nullptr && steps->getLoop() == &loop && steps->getStepRecurrence(evolution)->isOne() ? steps
                                                                                                       : nullptr;
}

void stepWithLoop(llvm::GetElementPtrInst& address, llvm::Value* firstIndex, const llvm::Loop& loop) {
  llvm::Type* element = address.getSourceElementType();
  llvm::IRBuilder<> ir(loop.getLoopPreheader()->getTerminator());
  llvm::Value* first = ir.CreateGEP(element, address.getPointerOperand(), ir.CreateSExt(firstIndex, ir.getInt64Ty()));
  ir.SetInsertPoint(loop.getHeader()->begin());
  llvm::PHINode* pointer = ir.CreatePHI(address.getType(), 2);
  ir.SetInsertPoint(loop.getLoopLatch()->getTerminator());
  pointer->addIncoming(first, loop.getLoopPreheader());
  pointer->addIncoming(ir.CreateConstGEP1_64(element, pointer, 1), loop.getLoopLatch());
  address.replaceAllUsesWith(pointer);
}

struct StepGuardedAddressesPass : llvm::PassInfoMixin<StepGuardedAddressesPass> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
    const auto& dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(function);
    llvm::SCEVExpander expander(evolution, function.getDataLayout(), "first");
    for (const llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
      if (!loop->isInnermost() || !loop->isLoopSimplifyForm()) continue;
      llvm::Instruction* before = loop->getLoopPreheader()->getTerminator();
      llvm::SmallVector<std::pair<llvm::GetElementPtrInst*, const llvm::SCEV*>> found;
      for (llvm::BasicBlock* block : loop->blocks()) {
        if (dominators.dominates(block, loop->getLoopLatch())) continue;
        for (llvm::Instruction& address : *block) {
          const llvm::SCEVAddRecExpr* index = steppingIndex(address, *loop, evolution);
          if (index != nullptr && expander.isSafeToExpandAt(index->getStart(), before))
            found.emplace_back(llvm::cast<llvm::GetElementPtrInst>(&address), index->getStart());
        }
      }
      if (found.size() > kMostPointers) continue;
      for (const auto& [address, start] : found)
        stepWithLoop(*address, expander.expandCodeFor(start, nullptr, before), *loop);
    }
    return llvm::PreservedAnalyses::none();
  }
};

}  // namespace

void addGuardedAddressStep(llvm::PassBuilder& builder) {
  builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(llvm::LoopSimplifyPass()));
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(StepGuardedAddressesPass()));
  });
}

}  // namespace heddle::compiler
