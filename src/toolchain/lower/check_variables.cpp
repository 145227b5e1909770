// Programs pass variables that have no value to shuffles and copy them about, so reading one is no mistake yet. Each
// value that may be made from one gets a companion: 0 if it is not, and else the line that read the variable.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "toolchain/lower/checks.h"

namespace heddle::compiler {
namespace {

constexpr const char* kUnsetNote = "heddle.unset";
/// The companion of a variable that nothing has computed with.
constexpr uint32_t kUnread = 1;

/// Masks and shifts may well throw the unset bits away.
bool passesOn(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::CastInst, llvm::CmpInst, llvm::UnaryOperator>(instruction) ||
         (instruction.isBinaryOp() && !instruction.isBitwiseLogicOp() && !instruction.isShift());
}

/// A function's pointer argument may lead to its caller's variable.
bool isSeenByOthers(const llvm::StoreInst& store) {
  const llvm::Value* object = llvm::getUnderlyingObject(store.getPointerOperand());
  const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
  return argument != nullptr && !argument->hasByValAttr() && argument->getParent()->use_empty();
}

class UnsetValues {
 public:
  explicit UnsetValues(llvm::Function& function) : function_(function), ir_(function.getContext()) {}

  void run() {
    llvm::SetVector<llvm::Instruction*> reached;
    for (llvm::Instruction& instruction : llvm::instructions(function_)) {
      if (instruction.hasMetadata(kUnsetNote))
        reached.insert(&instruction), lines_[&instruction] = ir_.getInt32(kUnread);
    }
    const size_t sources = reached.size();
    for (size_t next = 0; next < reached.size(); ++next) {
      if (next >= sources && !passesOn(*reached[next])) continue;
      for (llvm::User* user : reached[next]->users()) reached.insert(llvm::cast<llvm::Instruction>(user));
    }
    if (reached.size() > sources) follow(reached);
    for (llvm::Instruction* source : reached.getArrayRef().take_front(sources)) {
      source->replaceAllUsesWith(llvm::UndefValue::get(source->getType()));
      source->eraseFromParent();
    }
  }

 private:
  llvm::Value* of(llvm::Value* value) { return lines_.contains(value) ? lines_[value] : ir_.getInt32(0); }

  void follow(const llvm::SetVector<llvm::Instruction*>& reached) {
    std::vector<llvm::Instruction*> ordered;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_)) {
      for (llvm::Instruction& instruction : *block) {
        if (reached.contains(&instruction) && !lines_.contains(&instruction)) ordered.push_back(&instruction);
      }
    }
    for (llvm::Instruction* instruction : ordered) {
      ir_.SetInsertPoint(instruction);
      if (passesOn(*instruction)) {
        llvm::Value* line = derive(*instruction);
        lines_[instruction] = line;
      } else if (llvm::Value* line = lineAtUse(*instruction); line != ir_.getInt32(0)) {
        callCheck(ir_, "__heddle_unset", ir_.getInt64(0), line);
      }
    }
    for (llvm::Instruction* instruction : ordered) {
      auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction);
      if (phi == nullptr) continue;
      for (const llvm::Use& value : phi->incoming_values())
        llvm::cast<llvm::PHINode>(of(phi))->addIncoming(of(value), phi->getIncomingBlock(value));
    }
  }

  llvm::Value* derive(llvm::Instruction& instruction) {
    if (llvm::isa<llvm::PHINode>(instruction)) return ir_.CreatePHI(ir_.getInt32Ty(), instruction.getNumOperands());
    if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(&instruction))
      return ir_.CreateSelect(choice->getCondition(), of(choice->getTrueValue()), of(choice->getFalseValue()));
    llvm::Value* line = of(instruction.getOperand(0));
    if (instruction.getNumOperands() > 1)
      line = ir_.CreateSelect(ir_.CreateIsNull(line), of(instruction.getOperand(1)), line);
    const llvm::DebugLoc& place = instruction.getDebugLoc();
    const uint32_t here = place && place.getInlinedAt() == nullptr ? std::max(place.getLine(), kUnread) : kUnread;
    return ir_.CreateSelect(ir_.CreateICmpEQ(line, ir_.getInt32(kUnread)), ir_.getInt32(here), line);
  }

  llvm::Value* lineAtUse(llvm::Instruction& use) {
    if (llvm::isa<llvm::BranchInst, llvm::SwitchInst>(use)) return of(use.getOperand(0));
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&use);
    return store != nullptr && isSeenByOthers(*store) ? of(store->getValueOperand()) : ir_.getInt32(0);
  }

  llvm::Function& function_;
  llvm::IRBuilder<> ir_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> lines_;
};

}  // namespace

void markUnsetVariables(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(function.getEntryBlock())) {
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      llvm::Type* type = local != nullptr ? local->getAllocatedType() : nullptr;
      if (local == nullptr || (!type->isIntegerTy() && !type->isFloatingPointTy()) || !llvm::isAllocaPromotable(local))
        continue;
      // The compiler has variables of its own, such as cleanup.dest.slot.
      if (local->getName().contains('.')) continue;
      llvm::IRBuilder<> ir(local->getNextNode());
      auto* unset = llvm::cast<llvm::Instruction>(ir.CreateFreeze(llvm::PoisonValue::get(type)));
      unset->setMetadata(kUnsetNote, llvm::MDNode::get(module.getContext(), {}));
      ir.CreateStore(unset, local);
    }
  }
}

void checkUnsetVariables(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) UnsetValues(function).run();
  }
}

}  // namespace heddle::compiler
