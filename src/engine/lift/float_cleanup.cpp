#include "engine/lift/float_cleanup.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include <limits>

namespace heddle::lift {
namespace {

using namespace llvm::PatternMatch;

/// No PTX name has a dot.
constexpr llvm::StringLiteral kFlushName = "lift.flush";

/// The operand of a flush, or null for any other value.
llvm::Value* flushedBy(llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  return call != nullptr && call->getCalledOperand()->getName() == kFlushName ? call->getArgOperand(0) : nullptr;
}

/// Whether the value cannot be subnormal. A phi that is met again holds only what its other inputs give it.
bool isFlushed(llvm::Value* value, llvm::SmallPtrSetImpl<llvm::Value*>& seen) {
  constexpr size_t kSearchLimit = 32;
  if (flushedBy(value) != nullptr || llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(value)) return true;
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(value)) return !real->getValueAPF().isDenormal();
  if (match(value, m_Zero())) return true;
  if (!seen.insert(value).second) return true;
  if (seen.size() > kSearchLimit) return false;
  const auto holds = [&](llvm::Value* input) { return isFlushed(input, seen); };
  llvm::Value* first = nullptr;
  llvm::Value* second = nullptr;
  if (match(value, m_Select(m_Value(), m_Value(first), m_Value(second)))) return holds(first) && holds(second);
  if (match(value, m_BitCast(m_Value(first))) || match(value, m_FNeg(m_Value(first)))) return holds(first);
  const auto* phi = llvm::dyn_cast<llvm::PHINode>(value);
  return phi != nullptr && llvm::all_of(phi->incoming_values(), holds);
}

/// What the instruction can be replaced by, or null. Registers declared .b32 leave pairs of casts between blocks.
llvm::Value* simplerForm(llvm::Instruction& instruction) {
  llvm::Value* source = nullptr;
  if (match(&instruction, m_BitCast(m_BitCast(m_Value(source))))) {
    return source->getType() == instruction.getType() ? source : nullptr;
  }
  llvm::SmallPtrSet<llvm::Value*, 8> seen;
  source = flushedBy(&instruction);
  return source != nullptr && isFlushed(source, seen) ? source : nullptr;
}

void removeDeadCode(llvm::Function& function) {
  for (llvm::BasicBlock* block : llvm::post_order(&function)) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::reverse(*block))) {
      if (llvm::isInstructionTriviallyDead(&instruction)) instruction.eraseFromParent();
    }
  }
}

bool isMarked(const llvm::Value* value, unsigned opcode) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  return instruction != nullptr && instruction->getOpcode() == opcode && instruction->hasAllowContract();
}

llvm::Instruction* fusableProduct(llvm::Value* term) {
  if (term->hasOneUse() && flushedBy(term) != nullptr) term = flushedBy(term);
  return term->hasOneUse() && isMarked(term, llvm::Instruction::FMul) ? llvm::cast<llvm::Instruction>(term) : nullptr;
}

void fuse(llvm::Instruction& sum) {
  const bool subtracts = isMarked(&sum, llvm::Instruction::FSub);
  if (!subtracts && !isMarked(&sum, llvm::Instruction::FAdd)) return;
  for (const unsigned side : {0, 1}) {
    const llvm::Instruction* product = fusableProduct(sum.getOperand(side));
    if (product == nullptr) continue;
    llvm::IRBuilder<> builder(&sum);
    Value factor(builder, product->getOperand(0));
    Value addend(builder, sum.getOperand(1 - side));
    Value& subtrahend = side == 0 ? addend : factor;
    if (subtracts) subtrahend = -subtrahend;
    sum.replaceAllUsesWith(fma(factor, factor.with(product->getOperand(1)), addend).get());
    sum.eraseFromParent();
    return;
  }
}

Value withoutSubnormal(Value real) {
  ir::Builder& ir = real.builder();
  llvm::Value* bits = ir.CreateBitCast(real.get(), ir.getInt32Ty());
  llvm::Value* hasNoExponent = ir.CreateIsNull(ir.CreateAnd(bits, 0x7f80'0000));
  return real.with(
      ir.CreateBitCast(ir.CreateSelect(hasNoExponent, ir.CreateAnd(bits, 0x8000'0000), bits), real.type()));
}

void finish(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::FPMathOperator>(instruction)) instruction.copyFastMathFlags(llvm::FastMathFlags());
  llvm::Value* source = flushedBy(&instruction);
  if (source == nullptr) return;
  llvm::IRBuilder<> builder(&instruction);
  instruction.replaceAllUsesWith(withoutSubnormal({builder, source}).get());
  instruction.eraseFromParent();
}

}  // namespace

Value flushFloat(Value real) {
  if (llvm::isa<llvm::Constant>(real.get())) {
    const auto* known = llvm::dyn_cast<llvm::ConstantFP>(real.get());
    if (known != nullptr && known->getValueAPF().isDenormal()) return real.like(known->isNegative() ? -0.0 : 0.0);
    return real;
  }
  llvm::Module& module = *real.builder().GetInsertBlock()->getModule();
  llvm::CallInst* call =
      real.builder().CreateCall(module.getOrInsertFunction(kFlushName, real.type(), real.type()), real.get());
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return real.with(call);
}

Value fusable(ir::Builder& builder, llvm::function_ref<Value()> make) {
  const ir::Builder::FastMathFlagGuard restore(builder);
  builder.getFastMathFlags().setAllowContract();
  return make();
}

void cleanUpFloats(llvm::Function& function) {
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
      llvm::Value* simpler = simplerForm(instruction);
      if (simpler == nullptr) continue;
      instruction.replaceAllUsesWith(simpler);
      instruction.eraseFromParent();
    }
  }
  removeDeadCode(function);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) fuse(instruction);
  removeDeadCode(function);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) finish(instruction);
  if (llvm::Function* placeholder = function.getParent()->getFunction(kFlushName)) placeholder->eraseFromParent();
}

}  // namespace heddle::lift
