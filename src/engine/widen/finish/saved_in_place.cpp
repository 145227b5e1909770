#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include <map>

#include "engine/widen/finish/finish.h"

namespace heddle::widen {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

/// Up to here they may as well stay in registers.
constexpr size_t kManyValues = 12;
constexpr size_t kMostPlaces = 4;
constexpr size_t kFarthestBlocks = 256;

struct Slot {
  explicit Slot(Instruction& access) : access(&access) {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
    if (pointer == nullptr) return;
    const llvm::DataLayout& layout = access.getDataLayout();
    base = llvm::GetPointerBaseWithConstantOffset(pointer, start, layout);
    end = start + static_cast<int64_t>(layout.getTypeStoreSize(llvm::getLoadStoreType(&access)));
    object = llvm::getUnderlyingObject(base);
  }

  bool mayOverlap(const Slot& other) const {
    if (base == nullptr || other.base == nullptr) return true;
    if (base == other.base) return start < other.end && other.start < end;
    return object == other.object ||
           (!llvm::isa<llvm::AllocaInst>(object) && !llvm::isa<llvm::AllocaInst>(other.object));
  }

  Instruction* access;
  const llvm::Value *base = nullptr, *object = nullptr;
  int64_t start = 0, end = 0;
};

class Mover {
 public:
  explicit Mover(llvm::Function& entry) : dominators_(entry), loops_(dominators_) {}

  void run(llvm::Function& entry) {
    std::vector<Slot> large;
    for (Instruction& instruction : llvm::instructions(entry)) {
      if (isSavedAccess(instruction)) slots_[instruction.getParent()].emplace_back(instruction);
    }
    for (const BasicBlock& block : entry) {
      if (slots_[&block].size() >= kManyValues) llvm::append_range(large, slots_[&block]);
    }
    for (const Slot& slot : large) {
      if (llvm::isa<llvm::LoadInst>(slot.access) && slot.access->getType()->isVectorTy()) sink(slot);
    }
    for (const Slot& slot : large) {
      if (llvm::isa<llvm::StoreInst>(slot.access) && slot.access->getOperand(0)->getType()->isVectorTy()) hoist(slot);
    }
  }

 private:
  using Blocks = llvm::SmallSetVector<const BasicBlock*, 8>;

  /// The basic blocks on the ways from one to another that it dominates in the same loop. None if they are many.
  const Blocks& between(const BasicBlock* first, const BasicBlock* last) {
    const auto [entry, isNew] = regions_.try_emplace({first, last});
    Blocks& blocks = entry->second;
    if (!isNew || loops_.getLoopFor(first) != loops_.getLoopFor(last)) return blocks;
    blocks.insert(last);
    for (size_t at = 0; at < blocks.size(); ++at) {
      const BasicBlock* block = blocks[at];
      if (block == first) continue;
      if (at > kFarthestBlocks || llvm::is_contained(llvm::predecessors(block), last)) return blocks = {};
      blocks.insert(llvm::pred_begin(block), llvm::pred_end(block));
    }
    return blocks;
  }

  /// Whether all that does not fault goes on from the first to the last.
  bool alwaysFollows(const BasicBlock* first, const BasicBlock* last) {
    const Blocks& blocks = between(first, last);
    const auto staysOrFaults = [&](const BasicBlock* next) {
      return (next != first && blocks.contains(next)) || llvm::isa<llvm::UnreachableInst>(next->getTerminator());
    };
    return llvm::all_of(blocks, [&](const BasicBlock* block) {
      return block == last || llvm::all_of(llvm::successors(block), staysOrFaults);
    });
  }

  bool isClear(const Slot& slot, const Instruction* first, const Instruction* last) {
    const Blocks& blocks = between(first->getParent(), last->getParent());
    return !blocks.empty() && llvm::all_of(blocks, [&](const BasicBlock* block) {
      return llvm::none_of(slots_[block], [&](const Slot& other) {
        return other.access != slot.access && (other.access->mayWriteToMemory() || slot.access->mayWriteToMemory()) &&
               slot.mayOverlap(other) && (block != first->getParent() || first->comesBefore(other.access)) &&
               (block != last->getParent() || other.access->comesBefore(last));
      });
    });
  }

  void move(const Slot& slot, Instruction* before) {
    std::erase_if(slots_[slot.access->getParent()], [&](const Slot& each) { return each.access == slot.access; });
    slots_[before->getParent()].push_back(slot);
    slot.access->moveBefore(before);
  }

  /// A loop's next turn and the code after the loop each get a load of their own.
  void sink(const Slot& slot) {
    llvm::SmallMapVector<const BasicBlock*, Instruction*, kMostPlaces> firstUsers;
    for (llvm::User* each : slot.access->users()) {
      auto* user = llvm::cast<Instruction>(each);
      if (llvm::isa<llvm::PHINode>(user)) return;
      Instruction*& first = firstUsers[user->getParent()];
      if (first == nullptr || user->comesBefore(first)) first = user;
    }
    const auto users = llvm::make_second_range(firstUsers);
    if (firstUsers.empty() || firstUsers.size() > kMostPlaces ||
        !llvm::all_of(users, [&](const Instruction* user) { return isClear(slot, slot.access, user); }))
      return;
    for (Instruction* user : llvm::drop_begin(users)) {
      Instruction* copy = slot.access->clone();
      copy->insertBefore(user);
      slot.access->replaceUsesWithIf(copy, [&](const llvm::Use& use) {
        return llvm::cast<Instruction>(use.getUser())->getParent() == user->getParent();
      });
      slots_[copy->getParent()].emplace_back(*copy);
    }
    move(slot, firstUsers.front().second);
  }

  void hoist(const Slot& slot) {
    auto* value = llvm::dyn_cast<Instruction>(slot.access->getOperand(0));
    if (value == nullptr || llvm::isa<llvm::PHINode>(value) || !isClear(slot, value, slot.access) ||
        !alwaysFollows(value->getParent(), slot.access->getParent()))
      return;
    if (!dominators_.dominates(slot.access->getOperand(1), value)) {
      auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(slot.access->getOperand(1));
      const auto isReady = [&](const llvm::Value* operand) { return dominators_.dominates(operand, value); };
      if (address == nullptr || !llvm::all_of(address->operand_values(), isReady)) return;
      Instruction* copy = address->clone();
      copy->insertBefore(value);
      slot.access->setOperand(1, copy);
    }
    move(slot, value->getNextNode());
  }

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::map<const BasicBlock*, std::vector<Slot>> slots_;
  std::map<std::pair<const BasicBlock*, const BasicBlock*>, Blocks> regions_;
};

}  // namespace

bool isSavedAccess(const Instruction& access) {
  const llvm::MDNode* scopes = access.getMetadata(llvm::LLVMContext::MD_alias_scope);
  return scopes != nullptr && llvm::any_of(scopes->operands(), [](const llvm::MDOperand& scope) {
           return llvm::cast<llvm::MDNode>(scope)->getOperand(0).equalsStr("saved");
         });
}

void useSavedInPlace(llvm::Function& entry) { Mover(entry).run(entry); }

}  // namespace heddle::widen
