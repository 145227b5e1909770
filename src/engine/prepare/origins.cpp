#include "engine/prepare/origins.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

namespace heddle::ir {
namespace {

using Set = uint8_t;

constexpr Set bitOf(abi::Space space) { return 1U << static_cast<unsigned>(space); }

/// A number, or a global address.
constexpr Set kPlain = bitOf(abi::Space::Global);
constexpr Set kWindows = bitOf(abi::Space::Shared) | bitOf(abi::Space::Local) | bitOf(abi::Space::Parameter);
/// It came from where windows escape to.
constexpr Set kForeign = 1U << 6;
/// It is made of a window's address, but is not that address plus an offset.
constexpr Set kScrambled = 1U << 7;

bool isInWindow(Set set) { return (set & ~kWindows) == 0; }

Set scrambled(Set set) { return set | kPlain | ((set & kWindows) != 0 ? kScrambled : 0); }

/// What is added to a window's address is an offset, wherever it came from.
Set sumOf(Set left, Set right) {
  if (left == 0 || right == 0) return 0;
  if (isInWindow(left) && (right & kWindows) == 0) return left;
  if (isInWindow(right) && (left & kWindows) == 0) return right;
  return (left & kWindows) != 0 && (right & kWindows) != 0 ? scrambled(left | right) : left | right;
}

Set differenceOf(Set left, Set right) {
  if (left == 0 || (right & kWindows) == 0) return sumOf(left, right);
  return left == right && isInWindow(left) && llvm::has_single_bit(left) ? kPlain : scrambled(left | right);
}

/// Which window an address is in shows only in its high word.
Set maskedBy(Set value, const llvm::APInt& mask) {
  if (mask.getActiveBits() <= 32) return (value & kScrambled) != 0 ? value : kPlain | (value & kForeign);
  return mask.countLeadingOnes() >= 32 ? value : scrambled(value);
}

}  // namespace

Origins::Origins(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    follow(function);
    for (const llvm::Instruction& instruction : llvm::instructions(function)) noteEscapes(instruction);
  }
}

bool Origins::mayBeIn(const llvm::Value* address, abi::Space space) const {
  const Set set = of(address);
  return ((set | ((set & kForeign) != 0 ? escaped_ : 0)) & bitOf(space)) != 0;
}

Origins::Set Origins::of(const llvm::Value* value) const {
  if (llvm::isa<llvm::Instruction>(value)) return sets_.lookup(value);
  return llvm::isa<llvm::Argument>(value) ? kPlain | kForeign : kPlain;
}

void Origins::follow(llvm::Function& function) {
  const llvm::ReversePostOrderTraversal<llvm::Function*> order(&function);
  for (bool changed = true; changed;) {
    changed = false;
    for (const llvm::BasicBlock* block : order) {
      for (const llvm::Instruction& instruction : *block) {
        if (instruction.getType()->isVoidTy()) continue;
        const Set derived = derive(instruction);
        Set& known = sets_[&instruction];
        changed |= (derived & ~known) != 0;
        known |= derived;
      }
    }
  }
}

Origins::Set Origins::derive(const llvm::Instruction& instruction) const {
  if (const Operation operation(&instruction); operation) return deriveOperation(operation);
  const auto operand = [&](unsigned index) { return of(instruction.getOperand(index)); };
  Set all = 0;
  for (const llvm::Value* value : instruction.operands()) {
    if (!llvm::isa<llvm::UndefValue>(value)) all |= of(value);
  }
  switch (instruction.getOpcode()) {
    case llvm::Instruction::PHI:
    case llvm::Instruction::Freeze:
    case llvm::Instruction::BitCast:
      return all;
    case llvm::Instruction::Select:
      return operand(1) | operand(2);
    case llvm::Instruction::ICmp:
    case llvm::Instruction::FCmp:
      return kPlain;
    case llvm::Instruction::Add:
    case llvm::Instruction::Or:
    case llvm::Instruction::Xor:
      return sumOf(operand(0), operand(1));
    case llvm::Instruction::Sub:
      return differenceOf(operand(0), operand(1));
    case llvm::Instruction::Trunc:
      return maskedBy(all, llvm::APInt::getAllOnes(instruction.getType()->getIntegerBitWidth()));
    case llvm::Instruction::And:
      if (const auto* mask = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1))) {
        return maskedBy(operand(0), mask->getValue());
      }
      return scrambled(all);
    case llvm::Instruction::Call:
      return llvm::cast<llvm::CallInst>(instruction).getCalledFunction()->isIntrinsic() ? scrambled(all)
                                                                                        : kPlain | kForeign;
    default:
      return scrambled(all);
  }
}

Origins::Set Origins::deriveOperation(const Operation& operation) const {
  if (operation.is(Op::ToGeneric)) return bitOf(operation.detailAs<abi::Space>());
  if (!operation.accessesMemory()) return operation.is(Op::Sync) || operation.is(Op::Tile) ? kPlain | kForeign : kPlain;
  const abi::Space space = operation.access().space;
  return space == abi::Space::Parameter || space == abi::Space::Constant ? kPlain : kPlain | kForeign;
}

void Origins::noteEscapes(const llvm::Instruction& instruction) {
  unsigned first = 0;
  if (const Operation operation(&instruction); operation) {
    if (!operation.accessesMemory() && !operation.is(Op::Sync)) return;
    first = operation.accessesMemory() ? 2 : 1;  // Past the detail, and an access's address.
  } else if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    if (call->getCalledFunction()->isDeclaration()) return;
  } else if (!llvm::isa<llvm::ReturnInst>(instruction)) {
    return;
  }
  for (const llvm::Value* value : llvm::drop_begin(instruction.operands(), first)) escaped_ |= of(value) & kWindows;
}

}  // namespace heddle::ir
