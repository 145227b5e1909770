#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "toolchain/lower/steps.h"

namespace heddle::compiler {

void restoreSignedIndices(llvm::Module& module) {
  using namespace llvm::PatternMatch;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& widening : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (!match(&widening, m_NNegZExt(m_NSWAdd(m_Value(), m_ConstantInt())))) continue;
      llvm::IRBuilder<> ir(&widening);
      widening.replaceAllUsesWith(ir.CreateSExt(widening.getOperand(0), widening.getType()));
      widening.eraseFromParent();
    }
  }
}

}  // namespace heddle::compiler
