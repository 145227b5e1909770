#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

using llvm::Instruction;
using llvm::Value;

class Narrower {
 public:
  explicit Narrower(llvm::LLVMContext& context) : ir_(context) {}

  /// The low half of a 64-bit value, available wherever the value is.
  Value* low(Value* wide, unsigned depth = 0) {
    auto* inst = llvm::dyn_cast<Instruction>(wide);
    if (inst == nullptr) return ir_.CreateTrunc(wide, ir_.getInt32Ty());
    if (Value* known = lows_.lookup(wide)) return known;
    Value* result = depth < kDeepest ? rebuild(*inst, depth + 1) : nullptr;
    if (result == nullptr) result = after(*inst).CreateTrunc(wide, ir_.getInt32Ty());
    return lows_[wide] = result;
  }

 private:
  static constexpr unsigned kDeepest = 24;

  llvm::IRBuilder<>& after(Instruction& inst) {
    ir_.SetInsertPoint(*inst.getInsertionPointAfterDef());
    return ir_;
  }

  static bool keepsLowBits(const Instruction& inst) {
    switch (inst.getOpcode()) {
      case Instruction::Add:
      case Instruction::Sub:
      case Instruction::Mul:
      case Instruction::And:
      case Instruction::Or:
      case Instruction::Xor:
        return true;
      case Instruction::Shl: {
        const auto* count = llvm::dyn_cast<llvm::ConstantInt>(inst.getOperand(1));
        return count != nullptr && count->getZExtValue() < 32;
      }
      default:
        return false;
    }
  }

  Value* rebuild(Instruction& inst, unsigned depth) {
    if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(inst) && inst.getOperand(0)->getType()->getIntegerBitWidth() <= 32) {
      return after(inst).CreateIntCast(inst.getOperand(0), ir_.getInt32Ty(), llvm::isa<llvm::SExtInst>(inst));
    }
    if (keepsLowBits(inst)) {
      Value* left = low(inst.getOperand(0), depth);
      Value* right = low(inst.getOperand(1), depth);
      return after(inst).CreateBinOp(static_cast<Instruction::BinaryOps>(inst.getOpcode()), left, right);
    }
    if (llvm::isa<llvm::SelectInst>(inst)) {
      Value* ifTrue = low(inst.getOperand(1), depth);
      Value* ifFalse = low(inst.getOperand(2), depth);
      return after(inst).CreateSelect(inst.getOperand(0), ifTrue, ifFalse);
    }
    auto* phi = llvm::dyn_cast<llvm::PHINode>(&inst);
    if (phi == nullptr) return nullptr;
    llvm::PHINode* narrow =
        llvm::PHINode::Create(ir_.getInt32Ty(), phi->getNumIncomingValues(), "", phi->getIterator());
    lows_[phi] = narrow;
    for (const llvm::Use& value : phi->incoming_values())
      narrow->addIncoming(low(value, depth), phi->getIncomingBlock(value));
    return narrow;
  }

  llvm::IRBuilder<> ir_;
  llvm::DenseMap<Value*, llvm::WeakTrackingVH> lows_;
};

}  // namespace

void narrowArithmetic(llvm::Function& kernel) {
  llvm::SmallVector<Instruction*> truncations;
  for (Instruction& inst : llvm::instructions(kernel)) {
    if (llvm::isa<llvm::TruncInst>(inst) && inst.getType()->isIntegerTy(32) &&
        inst.getOperand(0)->getType()->isIntegerTy(64)) {
      truncations.push_back(&inst);
    }
  }
  Narrower narrower(kernel.getContext());
  for (Instruction* truncation : truncations) {
    if (Value* low = narrower.low(truncation->getOperand(0)); low != truncation) truncation->replaceAllUsesWith(low);
  }
}

}  // namespace heddle::widen
