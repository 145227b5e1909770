#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "toolchain/lower/steps.h"

namespace heddle::compiler {
namespace {

/// More than the levels of any tree in a block, whose loop gains from constant strides.
constexpr unsigned kLeastTurns = 16;

bool isUnrolledNestWithBarrier(const llvm::Loop* loop) {
  const auto isBarrier = [](const llvm::Instruction& inst) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&inst);
    return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::nvvm_barrier0;
  };
  return !loop->isInnermost() && llvm::getBooleanLoopAttribute(loop, "llvm.loop.unroll.enable") &&
         llvm::any_of(loop->blocks(), [&](const llvm::BasicBlock* block) { return llvm::any_of(*block, isBarrier); });
}

/// Such an array stays in registers only if the loop is unrolled.
bool mayIndexLocalArray(const llvm::Loop& loop) {
  llvm::SmallVector<const llvm::Instruction*> work(llvm::make_pointer_range(loop.getHeader()->phis()));
  llvm::SmallPtrSet<const llvm::Instruction*, 32> seen;
  while (!work.empty()) {
    const llvm::Instruction* inst = work.pop_back_val();
    if (!loop.contains(inst) || llvm::isa<llvm::LoadInst>(inst) || !seen.insert(inst).second) continue;
    if (llvm::isa<llvm::GetElementPtrInst>(inst) && llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(inst, 0)))
      return true;
    for (const llvm::User* user : inst->users()) {
      if (llvm::isa<llvm::CallInst>(user) && inst->getType()->isIntegerTy()) return true;
      // A lambda may have captured the variable.
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
      if (store != nullptr && inst->getType()->isIntegerTy() &&
          llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(store->getPointerOperand(), 0)))
        return true;
      work.push_back(llvm::cast<llvm::Instruction>(user));
    }
  }
  return false;
}

void promoteScalars(llvm::Function& kernel, llvm::DominatorTree& dominators) {
  llvm::SmallVector<llvm::AllocaInst*> scalars;
  for (llvm::Instruction& inst : kernel.getEntryBlock()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&inst);
    if (variable != nullptr && llvm::isAllocaPromotable(variable)) scalars.push_back(variable);
  }
  llvm::PromoteMemToReg(scalars, dominators);
}

}  // namespace

void keepTileLoopsRolled(llvm::Module& module) {
  for (llvm::Function* kernel : kernelsOf(module)) {
    if (kernel->isDeclaration()) continue;
    llvm::DominatorTree dominators(*kernel);
    llvm::LoopInfo loops(dominators);
    llvm::SmallVector<llvm::Loop*> nests;
    llvm::copy_if(loops.getLoopsInPreorder(), std::back_inserter(nests), isUnrolledNestWithBarrier);
    if (nests.empty()) continue;
    promoteScalars(*kernel, dominators);
    const llvm::TargetLibraryInfoImpl libraryOfTarget;
    llvm::TargetLibraryInfo library(libraryOfTarget);
    llvm::AssumptionCache assumptions(*kernel);
    llvm::ScalarEvolution evolution(*kernel, library, assumptions, dominators, loops);
    for (llvm::Loop* loop : nests) {
      if (evolution.getSmallConstantMaxTripCount(loop) > kLeastTurns && !mayIndexLocalArray(*loop))
        loop->setLoopAlreadyUnrolled();
    }
  }
}

}  // namespace heddle::compiler
