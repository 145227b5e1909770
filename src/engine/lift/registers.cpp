#include "engine/lift/registers.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace heddle::lift {
namespace {

/// Whether one store comes before all loads. Most registers are such, and without a second store for their initial
/// value LLVM promotes them in time that does not grow with the function.
bool isAssignedOnce(const llvm::AllocaInst& slot, const llvm::DominatorTree& dominators) {
  const auto isStore = [](const llvm::User* user) { return llvm::isa<llvm::StoreInst>(user); };
  if (llvm::count_if(slot.users(), isStore) != 1) return false;
  const auto* store = llvm::cast<llvm::Instruction>(*llvm::find_if(slot.users(), isStore));
  return llvm::all_of(slot.users(), [&](const llvm::User* user) {
    return user == store || dominators.dominates(store, llvm::cast<llvm::Instruction>(user));
  });
}

}  // namespace

void Registers::followBuilder() {
  if (std::exchange(block_, builder_.GetInsertBlock()) != builder_.GetInsertBlock()) known_.clear();
}

Value Registers::read(Id id, llvm::Type* type) {
  followBuilder();
  llvm::Value*& known = known_[id];
  if (known != nullptr) return {builder_, known};
  llvm::AllocaInst*& slot = slots_[id];
  if (slot == nullptr) {
    llvm::BasicBlock& entry = block_->getParent()->getEntryBlock();
    slot = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  }
  known = builder_.CreateLoad(type, slot);
  return {builder_, known};
}

void Registers::write(Id id, Value value) {
  followBuilder();
  known_[id] = value.get();
  writes_.push_back({id, block_, value.get()});
}

void Registers::promote(llvm::Function& function) {
  for (const auto& [id, block, value] : writes_) {
    if (llvm::AllocaInst* slot = slots_.lookup(id)) llvm::IRBuilder<>(block->getTerminator()).CreateStore(value, slot);
  }
  llvm::DominatorTree dominators(function);
  for (const auto& [id, slot] : slots_) {
    if (isAssignedOnce(*slot, dominators)) continue;
    llvm::IRBuilder<>(slot->getNextNode()).CreateStore(llvm::Constant::getNullValue(slot->getAllocatedType()), slot);
  }
  llvm::PromoteMemToReg(llvm::to_vector(llvm::make_second_range(slots_)), dominators);
}

}  // namespace heddle::lift
