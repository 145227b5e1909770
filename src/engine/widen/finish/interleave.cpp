#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Metadata.h>

#include "engine/widen/finish/finish.h"

namespace heddle::widen {
namespace {

using llvm::Instruction;

constexpr llvm::StringLiteral kInterleaveMark = "heddle.interleave";

bool isMarked(const llvm::BasicBlock& block) {
  const llvm::MDNode* loop = block.getTerminator()->getMetadata(llvm::LLVMContext::MD_loop);
  return loop != nullptr && llvm::is_contained(llvm::successors(&block), &block) &&
         llvm::any_of(llvm::drop_begin(loop->operands()), [](const llvm::MDOperand& property) {
           const auto* node = llvm::dyn_cast<llvm::MDNode>(property);
           return node != nullptr && node->getNumOperands() > 0 && node->getOperand(0).equalsStr(kInterleaveMark);
         });
}

/// Each group has its own saved values, and reads them before it writes any, so those stores may all go last.
void interleave(llvm::BasicBlock& block) {
  llvm::DenseMap<const llvm::Value*, unsigned> depths;
  llvm::SmallVector<Instruction*> arithmetic;
  llvm::SmallVector<Instruction*> rest;
  llvm::SmallVector<Instruction*> stores;
  for (Instruction& inst : llvm::make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
    if (inst.mayHaveSideEffects() && !llvm::isa<llvm::StoreInst>(inst)) return;
    unsigned depth = 0;
    for (const llvm::Value* operand : inst.operand_values()) depth = std::max(depth, depths.lookup(operand));
    const bool computes = inst.getType()->isVectorTy() && llvm::isa<llvm::CallInst, llvm::BinaryOperator>(inst);
    depths[&inst] = depth + (computes ? 1 : 0);
    if (computes) arithmetic.push_back(&inst);
    (llvm::isa<llvm::StoreInst>(inst) ? stores : rest).push_back(&inst);
  }
  llvm::sort(arithmetic, [&](const Instruction* a, const Instruction* b) {
    return depths[a] != depths[b] ? depths[a] < depths[b] : a->comesBefore(b);
  });

  const auto place = [&](const auto& self, Instruction* inst) -> void {
    if (!depths.erase(inst)) return;
    for (llvm::Value* operand : inst->operand_values()) {
      if (auto* source = llvm::dyn_cast<Instruction>(operand)) self(self, source);
    }
    inst->moveBefore(block.getTerminator());
  };
  for (Instruction* inst : llvm::concat<Instruction*>(arithmetic, rest, stores)) place(place, inst);
}

}  // namespace

void markForInterleaving(Instruction& latch) {
  llvm::LLVMContext& context = latch.getContext();
  const auto property = [&](llvm::StringRef name) {
    return llvm::MDNode::get(context, llvm::MDString::get(context, name));
  };
  // Unrolled, the turn would merge with the stretches around it.
  llvm::MDNode* loop =
      llvm::MDNode::getDistinct(context, {nullptr, property(kInterleaveMark), property("llvm.loop.unroll.disable")});
  loop->replaceOperandWith(0, loop);
  latch.setMetadata(llvm::LLVMContext::MD_loop, loop);
}

void interleaveGroups(llvm::Function& entry) {
  for (llvm::BasicBlock& block : entry) {
    if (isMarked(block)) interleave(block);
  }
}

}  // namespace heddle::widen
