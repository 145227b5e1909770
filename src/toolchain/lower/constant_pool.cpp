#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "toolchain/lower/steps.h"

namespace heddle::compiler {
namespace {

/// About a polynomial's worth. With fewer, the moves are a small part of the loop.
constexpr size_t kFewestPooled = 8;

using UsesByNumber = llvm::MapVector<llvm::Constant*, std::vector<llvm::Use*>>;

/// An instruction has room for the high word of a double only.
UsesByNumber longConstantsIn(const llvm::Loop& loop, const llvm::LoopInfo& loops) {
  UsesByNumber found;
  for (llvm::BasicBlock* block : loop.blocks()) {
    if (loops.getLoopFor(block) != &loop) continue;
    for (llvm::Instruction& instruction : *block) {
      if (!llvm::isa<llvm::BinaryOperator, llvm::IntrinsicInst>(instruction)) continue;
      for (llvm::Use& operand : instruction.operands()) {
        auto* number = llvm::dyn_cast<llvm::ConstantFP>(operand);
        if (number != nullptr && number->getType()->isDoubleTy() &&
            number->getValue().bitcastToAPInt().countr_zero() < 32)
          found[number].push_back(&operand);
      }
    }
  }
  return found;
}

}  // namespace

void poolLongConstants(llvm::Module& module) {
  llvm::Type* real = llvm::Type::getDoubleTy(module.getContext());
  llvm::SetVector<llvm::Constant*> numbers;
  std::vector<std::pair<llvm::Instruction*, UsesByNumber>> beforeLoops;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
      UsesByNumber uses = longConstantsIn(*loop, loops);
      if (uses.size() < kFewestPooled) continue;
      for (const auto& [number, _] : uses) numbers.insert(number);
      beforeLoops.emplace_back(dominators[loop->getHeader()]->getIDom()->getBlock()->getTerminator(), std::move(uses));
    }
  }
  if (numbers.empty() || (numbers.size() + 1) * sizeof(double) > freeConstantBytes(module)) return;

  auto* type = llvm::ArrayType::get(real, numbers.size());
  auto* pool = new llvm::GlobalVariable(module, type, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
                                        llvm::ConstantArray::get(type, numbers.getArrayRef()), "__heddle_doubles",
                                        nullptr, llvm::GlobalValue::NotThreadLocal, kConstantAddresses);
  llvm::DenseMap<llvm::Constant*, size_t> places;
  for (const auto& [place, number] : llvm::enumerate(numbers)) places[number] = place;
  for (const auto& [entry, usesByNumber] : beforeLoops) {
    llvm::IRBuilder<> builder(entry);
    for (const auto& [number, uses] : usesByNumber) {
      llvm::Value* loaded = builder.CreateLoad(real, builder.CreateConstInBoundsGEP1_64(real, pool, places[number]));
      for (llvm::Use* use : uses) use->set(loaded);
    }
  }
}

}  // namespace heddle::compiler
