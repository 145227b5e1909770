#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "engine/widen/emit/entry.h"

namespace heddle::widen {
namespace {

using llvm::BasicBlock;

/// What the body does once its first basic block has gone to `start`. LLVM's inliner walks all of a function for each
/// call, however little of it the call reaches.
llvm::Function* copyStretch(llvm::Function& body, BasicBlock& start) {
  llvm::Function* copy = llvm::Function::Create(body.getFunctionType(), body.getLinkage(), "", body.getParent());
  llvm::ValueToValueMapTy copies;
  for (llvm::Argument& argument : body.args()) copies[&argument] = copy->getArg(argument.getArgNo());
  BasicBlock* first = &body.getEntryBlock();
  llvm::SmallVector<BasicBlock*> blocks = {llvm::CloneBasicBlock(first, copies, "", copy)};
  copies[first] = blocks.front();
  blocks.front()->getTerminator()->eraseFromParent();
  llvm::BranchInst::Create(&start, blocks.front());
  for (BasicBlock* block : llvm::depth_first(&start))
    copies[block] = blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", copy));
  for (BasicBlock* block : blocks) {
    for (llvm::PHINode& phi : block->phis()) {
      llvm::Value* atStart = block == blocks[1] ? phi.getIncomingValueForBlock(first) : nullptr;
      phi.removeIncomingValueIf(
          [&](unsigned way) {
            return phi.getIncomingBlock(way) == first || copies.count(phi.getIncomingBlock(way)) == 0;
          },
          /*DeletePHIIfEmpty=*/false);
      if (atStart != nullptr) phi.addIncoming(atStart, first);
    }
  }
  llvm::remapInstructionsInBlocks(blocks, copies);
  return copy;
}

}  // namespace

void inlineBody(const Body& body, llvm::Function& entry) {
  llvm::MapVector<llvm::ConstantInt*, llvm::Function*> stretches;
  auto* dispatch = llvm::dyn_cast<llvm::SwitchInst>(body.function->getEntryBlock().getTerminator());
  constexpr auto kPoint = static_cast<unsigned>(Parameter::Point);
  const bool dispatches = dispatch != nullptr && dispatch->getCondition() == body.function->getArg(kPoint);
  for (llvm::User* user : llvm::make_early_inc_range(body.function->users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    if (auto* point = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(kPoint)); dispatches && point != nullptr) {
      llvm::Function*& stretch = stretches[point];
      if (stretch == nullptr)
        stretch = copyStretch(*body.function, *dispatch->findCaseValue(point)->getCaseSuccessor());
      call->setCalledFunction(stretch);
    }
    llvm::InlineFunctionInfo info;
    llvm::InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false);
  }
  for (const auto& [point, stretch] : stretches) stretch->eraseFromParent();
  body.function->eraseFromParent();
  llvm::SmallVector<llvm::GlobalVariable*> standIns = body.standIns.all;
  if (body.tallies != nullptr) standIns.push_back(body.tallies);
  llvm::convertUsersOfConstantsToInstructions(llvm::to_vector_of<llvm::Constant*>(standIns));
  llvm::IRBuilder<> ir(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  for (llvm::GlobalVariable* standIn : standIns) {
    llvm::AllocaInst* variable = ir.CreateAlloca(standIn->getValueType());
    variable->setAlignment(*standIn->getAlign());
    standIn->removeDeadConstantUsers();
    standIn->replaceAllUsesWith(variable);
    standIn->eraseFromParent();
  }
}

}  // namespace heddle::widen
