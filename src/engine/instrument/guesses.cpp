#include <llvm/IR/Dominators.h>

#include "engine/instrument/notes.h"
#include "engine/instrument/passes.h"
#include "engine/ir/walk.h"

namespace heddle::ir {
namespace {

/// Whether two values are computed in the same way. The literal image repeats what the source repeats.
bool areAlike(const llvm::Value* left, const llvm::Value* right, unsigned depth = 10) {
  if (left == right) return true;
  const auto* first = llvm::dyn_cast<llvm::Instruction>(left);
  const auto* second = llvm::dyn_cast<llvm::Instruction>(right);
  if (first == nullptr || second == nullptr || depth == 0 || llvm::isa<llvm::PHINode>(first)) return false;
  return first->isSameOperationAs(second) &&
         llvm::all_of(llvm::zip(first->operands(), second->operands()),
                      [&](const auto& pair) { return areAlike(std::get<0>(pair), std::get<1>(pair), depth - 1); });
}

/// After these, a stale guess of the old value does no harm. After an addition it would.
bool checksForItself(const Operation& atomic) {
  using enum AtomicKind;
  return llvm::is_contained({Exchange, CompareExchange, And, Or, MinSigned, MinUnsigned, MaxSigned, MaxUnsigned},
                            atomic.access().atomic);
}

}  // namespace

void findGuesses(llvm::Function& function) {
  const std::vector<Operation> operations = operationsOf(function);
  const llvm::DominatorTree dominators(function);
  for (const Operation& atomic : operations) {
    if (!atomic.is(Op::Atomic) || !checksForItself(atomic)) continue;
    for (const Operation& load : operations) {
      if (load.is(Op::Load) && areAlike(load.operand(0), atomic.operand(0)) &&
          dominators.dominates(load.call(), atomic.call())) {
        kGuessNote.set(*load.call());
      }
    }
  }
}

}  // namespace heddle::ir
