#include "toolchain/lower/chosen_loads.h"

#include <llvm/Analysis/Loads.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace heddle::compiler {
namespace {

bool isWithinLocal(llvm::Value* pointer, const llvm::LoadInst& load) {
  return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer)) &&
         llvm::isDereferenceablePointer(pointer, load.getType(), load.getDataLayout());
}

void split(llvm::LoadInst& load) {
  auto* choice = llvm::cast<llvm::SelectInst>(load.getPointerOperand());
  const bool isLocalIfTrue = isWithinLocal(choice->getTrueValue(), load);
  llvm::IRBuilder<> ir(&load);
  llvm::BasicBlock* before = load.getParent();
  llvm::Value* local = ir.CreateAlignedLoad(load.getType(), choice->getOperand(isLocalIfTrue ? 1 : 2), llvm::Align(1));
  llvm::Value* isElsewhere = isLocalIfTrue ? ir.CreateNot(choice->getCondition()) : choice->getCondition();
  llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(isElsewhere, &load, /*Unreachable=*/false);
  llvm::PHINode* either = llvm::IRBuilder<>(&load).CreatePHI(load.getType(), 2);
  load.replaceAllUsesWith(either);
  load.moveBefore(end);
  load.setOperand(0, choice->getOperand(isLocalIfTrue ? 2 : 1));
  either->addIncoming(local, before);
  either->addIncoming(&load, end->getParent());
  if (choice->use_empty()) choice->eraseFromParent();
}

struct SplitChosenLoadsPass : llvm::PassInfoMixin<SplitChosenLoadsPass> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    llvm::SmallVector<llvm::LoadInst*> loads;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
      if (load == nullptr || !load->isSimple()) continue;
      auto* choice = llvm::dyn_cast<llvm::SelectInst>(load->getPointerOperand());
      if (choice != nullptr &&
          isWithinLocal(choice->getTrueValue(), *load) != isWithinLocal(choice->getFalseValue(), *load))
        loads.push_back(load);
    }
    if (loads.empty()) return llvm::PreservedAnalyses::all();
    for (llvm::LoadInst* load : loads) split(*load);
    analyses.invalidate(function, llvm::PreservedAnalyses::none());
    llvm::SROAPass(llvm::SROAOptions::ModifyCFG).run(function, analyses);
    return llvm::PreservedAnalyses::none();
  }
};

}  // namespace

void addChosenLoadStep(llvm::PassBuilder& builder) {
  builder.registerPeepholeEPCallback(
      [](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) { passes.addPass(SplitChosenLoadsPass()); });
}

}  // namespace heddle::compiler
