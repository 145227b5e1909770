#include "engine/lift/nans.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "engine/lift/float_formats.h"

namespace heddle::lift {
namespace {

using Computed = llvm::SetVector<llvm::Instruction*>;

bool computesFloat(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (!instruction.getType()->isFloatTy()) return false;
  if (call != nullptr) return call->getIntrinsicID() != llvm::Intrinsic::copysign;
  if (ir::Operation(&instruction).is(ir::Op::Exp2)) return true;
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::FPExtInst>(instruction);
}

/// The operands of which the instruction gives one, as it is.
llvm::SmallVector<llvm::Use*, 2> passedOn(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::BitCastInst>(instruction)) return {&instruction.getOperandUse(0)};
  if (!llvm::isa<llvm::PHINode, llvm::SelectInst>(instruction)) return {};
  const auto values = llvm::drop_begin(instruction.operands(), llvm::isa<llvm::SelectInst>(instruction) ? 1 : 0);
  return llvm::to_vector<2>(llvm::make_pointer_range(values));
}

bool isNumber(llvm::Value* value) {
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(value)) return !real->isNaN();
  const auto* bits = llvm::dyn_cast<llvm::ConstantInt>(value);
  return bits != nullptr && (bits->getZExtValue() & 0x7fff'ffff) <= 0x7f80'0000;
}

/// The values that are a NaN only if arithmetic has made one.
Computed findComputed(llvm::Function& function) {
  Computed reached;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (computesFloat(instruction)) reached.insert(&instruction);
  }
  for (size_t next = 0; next < reached.size(); ++next) {
    for (llvm::User* user : reached[next]->users()) {
      auto* instruction = llvm::cast<llvm::Instruction>(user);
      if (!passedOn(*instruction).empty() && user->getType()->getPrimitiveSizeInBits() == 32)
        reached.insert(instruction);
    }
  }
  llvm::DenseSet<llvm::Value*> pure(reached.begin(), reached.end());
  for (std::vector<llvm::User*> doubted(reached.begin(), reached.end()); !doubted.empty();) {
    auto* instruction = llvm::cast<llvm::Instruction>(doubted.back());
    doubted.pop_back();
    const auto isPure = [&](llvm::Use* use) { return pure.contains(use->get()) || isNumber(use->get()); };
    if (pure.contains(instruction) && !llvm::all_of(passedOn(*instruction), isPure)) {
      pure.erase(instruction);
      llvm::append_range(doubted, instruction->users());
    }
  }
  reached.remove_if([&](llvm::Instruction* instruction) { return !pure.contains(instruction); });
  return reached;
}

bool showsBits(llvm::Instruction& user) {
  using namespace llvm::PatternMatch;
  const ir::Operation operation(&user);
  return operation.is(ir::Op::Store) || operation.is(ir::Op::Atomic) ||
         llvm::isa<llvm::FPExtInst, llvm::ZExtInst, llvm::SExtInst, llvm::ICmpInst>(user) ||
         match(&user, m_Shr(m_Value(), m_SpecificInt(31)));
}

}  // namespace

void canonicalizeShownNans(llvm::Function& function) {
  const Computed computed = findComputed(function);
  for (llvm::Instruction* value : computed) {
    for (llvm::Use* use : llvm::to_vector(llvm::make_pointer_range(value->uses()))) {
      auto& user = *llvm::cast<llvm::Instruction>(use->getUser());
      if (!showsBits(user)) continue;
      llvm::IRBuilder<> builder(&user);
      use->set(canonicalizeNan(Value(builder, value).asFloat()).as(value->getType()).get());
    }
  }
}

}  // namespace heddle::lift
