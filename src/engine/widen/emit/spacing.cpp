#include "engine/widen/emit/spacing.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace heddle::widen {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr llvm::StringLiteral kSpacingPrefix = "spacing.";

class SpacingResolver {
 public:
  explicit SpacingResolver(llvm::LLVMContext& context) : ir_(context) {}

  /// It is available wherever the vector is.
  Value* of(Spacing part, Value* vector) {
    if (Value* scalar = llvm::getSplatValue(vector))
      return part == Spacing::First ? scalar : llvm::Constant::getNullValue(scalar->getType());
    auto* inst = llvm::dyn_cast<Instruction>(vector);
    if (inst == nullptr) return extract(part, vector);
    const std::pair<Value*, bool> key = {vector, part == Spacing::Step};
    if (Value* known = known_.lookup(key)) return known;
    Value* result = nullptr;
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(inst)) {
      auto* scalar =
          llvm::PHINode::Create(phi->getType()->getScalarType(), phi->getNumIncomingValues(), "", phi->getIterator());
      known_[key] = scalar;
      for (const llvm::Use& value : phi->incoming_values())
        scalar->addIncoming(of(part, value), phi->getIncomingBlock(value));
      result = scalar;
    } else {
      result = ofInstruction(part, *inst);
    }
    return known_[key] = result;
  }

 private:
  Value* extract(Spacing part, Value* vector) {
    Value* first = ir_.CreateExtractElement(vector, uint64_t{0});
    return part == Spacing::First ? first : ir_.CreateSub(ir_.CreateExtractElement(vector, 1), first);
  }

  Value* ofInstruction(Spacing part, Instruction& inst) {
    const unsigned opcode = inst.getOpcode();
    Value* left = nullptr;
    Value* right = nullptr;
    if (opcode == Instruction::Add || opcode == Instruction::Sub) {
      left = of(part, inst.getOperand(0));
      right = of(part, inst.getOperand(1));
    } else if (opcode == Instruction::Mul || opcode == Instruction::Shl) {
      const unsigned factor = opcode == Instruction::Mul && llvm::getSplatValue(inst.getOperand(0)) != nullptr ? 0 : 1;
      right = llvm::getSplatValue(inst.getOperand(factor));
      if (right != nullptr) left = of(part, inst.getOperand(1 - factor));
    }
    ir_.SetInsertPoint(*inst.getInsertionPointAfterDef());
    return left != nullptr ? ir_.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), left, right)
                           : extract(part, &inst);
  }

  llvm::IRBuilder<> ir_;
  llvm::DenseMap<std::pair<Value*, unsigned>, Value*> known_;
};

}  // namespace

Value* markSpacing(ir::Builder& ir, Spacing part, Value* vector) {
  llvm::Type* element = vector->getType()->getScalarType();
  const std::string name = (kSpacingPrefix + llvm::Twine(element->getIntegerBitWidth())).str();
  const llvm::FunctionCallee marker =
      ir.GetInsertBlock()->getModule()->getOrInsertFunction(name, element, vector->getType(), ir.getInt1Ty());
  return ir.CreateCall(marker, {vector, ir.getInt1(part == Spacing::Step)});
}

void resolveSpacing(llvm::Function& function) {
  llvm::SmallVector<llvm::CallInst*> marks;
  for (Instruction& inst : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&inst);
    if (call != nullptr && call->getCalledOperand()->getName().starts_with(kSpacingPrefix)) marks.push_back(call);
  }
  SpacingResolver resolver(function.getContext());
  for (llvm::CallInst* mark : marks) {
    const bool isStep = llvm::cast<llvm::ConstantInt>(mark->getArgOperand(1))->isOne();
    mark->replaceAllUsesWith(resolver.of(isStep ? Spacing::Step : Spacing::First, mark->getArgOperand(0)));
  }
  for (llvm::CallInst* mark : marks) mark->eraseFromParent();
}

}  // namespace heddle::widen
