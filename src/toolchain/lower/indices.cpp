#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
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
      if (!match(&widening, m_NNegZExt(m_NSWAdd(m_Value(), m_Value())))) continue;
      llvm::IRBuilder<> ir(&widening);
      widening.replaceAllUsesWith(ir.CreateSExt(widening.getOperand(0), widening.getType()));
      widening.eraseFromParent();
    }
  }
}

void restoreLastOffsets(llvm::Module& module) {
  using namespace llvm::PatternMatch;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    const llvm::DominatorTree dominators(function);
    for (llvm::Instruction& last : llvm::instructions(function)) {
      llvm::Instruction* index = nullptr;
      const llvm::APInt *offset = nullptr, *mask = nullptr;
      if (!match(&last, m_Or(m_Instruction(index), m_LowBitMask(offset)))) continue;
      const llvm::APInt zeros = llvm::computeKnownBits(index, module.getDataLayout()).Zero;
      const auto first = llvm::find_if(index->users(), [&](llvm::User* user) {
        return match(user, m_And(m_Specific(index), m_APInt(mask))) && (*mask | zeros) == (~*offset | zeros) &&
               dominators.dominates(user, &last);
      });
      if (first == index->user_end()) continue;
      last.setOperand(0, *first);
      llvm::cast<llvm::PossiblyDisjointInst>(last).setIsDisjoint(true);
    }
  }
}

}  // namespace heddle::compiler
