#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

using llvm::Instruction;
using llvm::Value;

/// Finds each field of a structure as a scalar, next to the call that makes it.
class Fields {
 public:
  Value* get(Value* aggregate, unsigned index) {
    if (auto* constant = llvm::dyn_cast<llvm::Constant>(aggregate)) return constant->getAggregateElement(index);
    if (Value* known = fields_.lookup({aggregate, index})) return known;
    Value* field = make(*llvm::cast<Instruction>(aggregate), index);
    return fields_[{aggregate, index}] = field;
  }

 private:
  Value* make(Instruction& inst, unsigned index) {
    llvm::IRBuilder<> ir(&inst);
    if (auto* insertion = llvm::dyn_cast<llvm::InsertValueInst>(&inst)) {
      return insertion->getIndices().front() == index ? inst.getOperand(1) : get(inst.getOperand(0), index);
    }
    if (llvm::isa<llvm::FreezeInst>(inst)) return get(inst.getOperand(0), index);
    if (llvm::isa<llvm::SelectInst>(inst)) {
      return ir.CreateSelect(inst.getOperand(0), get(inst.getOperand(1), index), get(inst.getOperand(2), index));
    }
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&inst)) {
      llvm::PHINode* field = ir.CreatePHI(phi->getType()->getStructElementType(index), phi->getNumIncomingValues());
      fields_[{phi, index}] = field;
      for (const llvm::Use& value : phi->incoming_values())
        field->addIncoming(get(value, index), phi->getIncomingBlock(value));
      return field;
    }
    ir.SetInsertPoint(inst.getNextNode());
    return ir.CreateExtractValue(&inst, index);
  }

  llvm::DenseMap<std::pair<Value*, unsigned>, llvm::WeakTrackingVH> fields_;
};

void splitStructures(llvm::Function& kernel) {
  llvm::SmallVector<llvm::ExtractValueInst*> extractions;
  llvm::SmallVector<Instruction*> carriers;
  for (Instruction& inst : llvm::instructions(kernel)) {
    if (auto* extraction = llvm::dyn_cast<llvm::ExtractValueInst>(&inst)) extractions.push_back(extraction);
    if (inst.getType()->isStructTy() && !llvm::isa<llvm::CallInst>(inst)) carriers.push_back(&inst);
  }
  Fields fields;
  for (llvm::ExtractValueInst* extraction : extractions) {
    extraction->replaceAllUsesWith(fields.get(extraction->getAggregateOperand(), extraction->getIndices().front()));
  }
  llvm::append_range(carriers, extractions);
  for (Instruction* dead : carriers) {
    dead->replaceAllUsesWith(llvm::PoisonValue::get(dead->getType()));
    dead->eraseFromParent();
  }
}

Value* plainForm(Instruction& inst) {
  llvm::IRBuilder<> ir(&inst);
  if (const auto* disjoint = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&inst); disjoint && disjoint->isDisjoint()) {
    return ir.CreateAdd(inst.getOperand(0), inst.getOperand(1));
  }
  if (llvm::isa<llvm::ZExtInst>(inst) && inst.hasNonNeg()) return ir.CreateSExt(inst.getOperand(0), inst.getType());
  // Signed conversions are the ones that every CPU has.
  if (llvm::isa<llvm::UIToFPInst>(inst) && inst.hasNonNeg()) return ir.CreateSIToFP(inst.getOperand(0), inst.getType());
  return nullptr;
}

}  // namespace

void expose(llvm::Function& kernel) {
  splitStructures(kernel);
  for (Instruction& inst : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&inst);
        intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic() && inst.use_empty()) {
      inst.eraseFromParent();
    } else if (Value* plain = plainForm(inst)) {
      inst.replaceAllUsesWith(plain);
      inst.eraseFromParent();
    } else {
      inst.dropPoisonGeneratingFlags();
      // Idle lanes compute too, so a value that does not matter must still be a value.
      for (llvm::Use& operand : inst.operands()) {
        if (llvm::isa<llvm::UndefValue>(operand)) operand = llvm::Constant::getNullValue(operand->getType());
      }
    }
  }
}

}  // namespace heddle::widen
