#include <llvm/IR/Dominators.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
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

/// As `areAlike`, but sure: two loads may give different values.
bool isSameAddress(const llvm::Value* left, const llvm::Value* right, unsigned depth = 10) {
  if (left == right) return true;
  const auto* first = llvm::dyn_cast<llvm::Instruction>(left);
  const auto* second = llvm::dyn_cast<llvm::Instruction>(right);
  if (first == nullptr || second == nullptr || depth == 0 || llvm::isa<llvm::PHINode>(first)) return false;
  return !first->mayReadOrWriteMemory() && first->isSameOperationAs(second) &&
         llvm::all_of(llvm::zip(first->operands(), second->operands()),
                      [&](const auto& pair) { return isSameAddress(std::get<0>(pair), std::get<1>(pair), depth - 1); });
}

/// After these, a stale guess of the old value does no harm. After an addition it would.
bool checksForItself(const Operation& atomic) {
  using enum AtomicKind;
  return llvm::is_contained({Exchange, CompareExchange, And, Or, MinSigned, MinUnsigned, MaxSigned, MaxUnsigned},
                            atomic.access().atomic);
}

bool isMadeFrom(const llvm::Value* value, const llvm::Value* source, unsigned depth = 6) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  return value == source ||
         (instruction != nullptr && depth > 0 && llvm::any_of(instruction->operands(), [&](const llvm::Value* operand) {
            return isMadeFrom(operand, source, depth - 1);
          }));
}

}  // namespace

void findSteeringReads(llvm::Function& function) {
  llvm::SetVector<llvm::Value*> steering;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const Operation operation(&instruction);
    // What goes to another function or into the block's own memory may be branched on later.
    const bool isKept =
        operation.is(Op::Store) && abi::isWindowed(operation.access().space) && operation.access().order == Order::Weak;
    const bool isCall =
        !operation && llvm::isa<llvm::CallInst>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction);
    if (isKept || isCall || instruction.isTerminator()) steering.insert(instruction.op_begin(), instruction.op_end());
  }
  for (size_t next = 0; next < steering.size(); ++next) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(steering[next]);
    if (instruction == nullptr) continue;
    if (const Operation operation(instruction); !operation.accessesMemory()) {
      steering.insert(instruction->op_begin(), instruction->op_end());
    } else if (operation.is(Op::Atomic) || operation.access().order != Order::Weak) {
      kSteerNote.set(*instruction);
    }
  }
}

void findUpdates(llvm::Function& function) {
  // It keeps the time linear.
  constexpr size_t kMostOpenLoads = 32;
  for (llvm::BasicBlock& block : function) {
    llvm::SmallVector<Operation> loads;
    for (llvm::Instruction& instruction : block) {
      const Operation operation(&instruction);
      if (!instruction.mayReadOrWriteMemory()) continue;
      if ((!operation.is(Op::Load) && !operation.is(Op::Store)) || operation.access().order != Order::Weak) {
        if (!operation.is(Op::Probe) && !operation.is(Op::Mark)) loads.clear();
      } else if (operation.access().space != abi::Space::Global) {
        continue;
      } else if (operation.is(Op::Load)) {
        if (loads.size() == kMostOpenLoads) loads.erase(loads.begin());
        loads.push_back(operation);
      } else {
        for (const Operation& load : loads) {
          if (load.bytes() != operation.bytes() || !isSameAddress(load.operand(0), operation.operand(0))) continue;
          kUpdateNote.set(*load.call());
          kUpdateNote.set(instruction);
        }
      }
    }
  }
}

void findGuesses(llvm::Function& function) {
  const std::vector<Operation> operations = operationsOf(function);
  const llvm::DominatorTree dominators(function);
  for (const Operation& atomic : operations) {
    if (!atomic.is(Op::Atomic) || !checksForItself(atomic)) continue;
    for (const Operation& load : operations) {
      if (load.is(Op::Load) && areAlike(load.operand(0), atomic.operand(0)) &&
          dominators.dominates(load.call(), atomic.call())) {
        // An exchange for something made from the old value undoes what others did meanwhile.
        if (atomic.access().atomic != AtomicKind::Exchange || !isMadeFrom(atomic.operand(1), load.call()))
          kGuessNote.set(*load.call());
      }
    }
  }
}

}  // namespace heddle::ir
