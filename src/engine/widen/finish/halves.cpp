#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "engine/widen/finish/finish.h"

namespace heddle::widen {

void compareHalvesAsFloats(llvm::Function& entry) {
  for (llvm::Instruction& instruction : llvm::instructions(entry)) {
    if (!llvm::isa<llvm::FCmpInst>(instruction)) continue;
    llvm::Type* type = instruction.getOperand(0)->getType();
    if (!type->isVectorTy() || !type->getScalarType()->isHalfTy()) continue;
    llvm::IRBuilder<> ir(&instruction);
    for (llvm::Use& operand : instruction.operands())
      operand = ir.CreateFPExt(operand, type->getWithNewType(ir.getFloatTy()));
  }
}

}  // namespace heddle::widen
