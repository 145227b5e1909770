#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

#include "engine/widen/finish/finish.h"

namespace heddle::widen {
namespace {

/// A `select` of constants becomes an `or` too. The masks of loops are made by `and`, and stay in their registers.
bool mergesMasks(const llvm::Value* value) {
  const auto* inst = llvm::dyn_cast<llvm::Instruction>(value);
  return inst != nullptr && !llvm::isa<llvm::PHINode, llvm::LoadInst>(inst) &&
         inst->getOpcode() != llvm::Instruction::And;
}

}  // namespace

void sealMergedMasks(llvm::Function& entry) {
  for (llvm::Instruction& inst : llvm::instructions(entry)) {
    if (!llvm::isa<llvm::BitCastInst>(inst) || !inst.getType()->isVectorTy() || !inst.getType()->isIntOrIntVectorTy(1))
      continue;
    llvm::Type* type = inst.getOperand(0)->getType();
    if (type->getScalarSizeInBits() < 8 || !mergesMasks(inst.getOperand(0))) continue;
    llvm::InlineAsm* same =
        llvm::InlineAsm::get(llvm::FunctionType::get(type, type, false), "", "=r,0", /*hasSideEffects=*/false);
    llvm::CallInst* sealed = llvm::IRBuilder<>(&inst).CreateCall(same, inst.getOperand(0));
    sealed->setDoesNotAccessMemory();
    inst.setOperand(0, sealed);
  }
}

}  // namespace heddle::widen
