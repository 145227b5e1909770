#include "lift/registers.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace heddle::lift {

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
    llvm::IRBuilder<> top(&entry, entry.begin());
    slot = top.CreateAlloca(type);
    top.CreateStore(llvm::Constant::getNullValue(type), slot);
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
  llvm::PromoteMemToReg(llvm::to_vector(llvm::make_second_range(slots_)), dominators);
}

}  // namespace heddle::lift
