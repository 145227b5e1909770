#include "engine/ir/polling.h"

#include <llvm/ADT/SetVector.h>

#include "engine/ir/ops.h"

namespace heddle::ir {
namespace {

/// Follows what the roots are computed from within the loop. False as soon as one of those is not `isAllowed`.
bool allSourcesAre(const llvm::Loop& loop, llvm::ArrayRef<const llvm::Value*> roots,
                   llvm::function_ref<bool(const llvm::Instruction&)> isAllowed) {
  llvm::SmallSetVector<const llvm::Value*, 16> slice(roots.begin(), roots.end());
  for (size_t next = 0; next < slice.size(); ++next) {
    const auto* inst = llvm::dyn_cast<llvm::Instruction>(slice[next]);
    if (inst == nullptr || !loop.contains(inst)) continue;
    if (!isAllowed(*inst)) return false;
    slice.insert(inst->value_op_begin(), inst->value_op_end());
  }
  return true;
}

bool endsByItself(const llvm::Loop& loop, const llvm::DominatorTree& dominators) {
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  llvm::SmallVector<const llvm::Value*> branches;
  for (const llvm::BasicBlock* block : exiting) {
    if (loop.getLoopLatch() == nullptr || !dominators.dominates(block, loop.getLoopLatch())) return false;
    branches.push_back(block->getTerminator());
  }
  return !exiting.empty() && allSourcesAre(loop, branches, [&](const llvm::Instruction& inst) {
    return !inst.mayReadFromMemory() && (!llvm::isa<llvm::PHINode>(inst) || inst.getParent() == loop.getHeader());
  });
}

bool alwaysObserves(const Operation& operation) {
  if (operation.is(abi::ServiceEffect::TellsTime)) return true;
  if (!operation.accessesMemory() || operation.access().space == abi::Space::Local) return false;
  return operation.is(Op::Atomic) || (operation.is(Op::Load) && operation.access().order != Order::Weak);
}

/// Whether the instruction calls a function that, or one of whose callees, observes.
bool callsObserver(const llvm::Instruction& inst) {
  llvm::SmallSetVector<const llvm::Function*, 4> reached;
  const auto reach = [&](const llvm::Instruction& each) {
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&each)) reached.insert(call->getCalledFunction());
  };
  reach(inst);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const llvm::BasicBlock& block : *reached[next]) {
      for (const llvm::Instruction& each : block) {
        if (alwaysObserves(Operation(&each))) return true;
        reach(each);
      }
    }
  }
  return false;
}

class PollSearch {
 public:
  explicit PollSearch(const llvm::Loop& loop) : loop_(loop) {
    bool waitsForPhase = false;
    for (const llvm::BasicBlock* block : loop.blocks()) {
      for (const llvm::Instruction& inst : *block) {
        const Operation operation(&inst);
        hasFence_ |= operation.is(Op::Fence);
        if (operation.is(Op::Load)) loads_.push_back(operation);
        if (operation.accessesMemory() && !operation.is(Op::Load)) written_.insert(operation.access().space);
        if (alwaysObserves(operation) || callsObserver(inst)) observers_.push_back(&inst);
        waitsForPhase |= operation.is(abi::SyncKind::Mbarrier);
      }
    }
    // That wait gives way by itself, and the clock only tells it how long to back off.
    if (waitsForPhase)
      llvm::erase_if(observers_,
                     [](const llvm::Instruction* each) { return Operation(each).is(abi::ServiceEffect::TellsTime); });
    for (const Operation& load : loads_) {
      if (rereads(load)) observers_.push_back(load.call());
    }
  }

  const llvm::Instruction* run() {
    const auto* found = llvm::find_if(observers_, [&](const llvm::Instruction* each) { return steers(each); });
    return found != observers_.end() ? *found : nullptr;
  }

 private:
  bool rereads(const Operation& load) const {
    const abi::Space space = load.access().space;
    if (space != abi::Space::Global && space != abi::Space::Shared) return false;
    const auto isSteady = [](const llvm::Instruction& inst) {
      return !llvm::isa<llvm::PHINode>(inst) && !inst.mayReadFromMemory();
    };
    if (!allSourcesAre(loop_, load.operand(0), isSteady)) return false;
    return hasFence_ || (!written_.contains(space) && !boundsCounter(load.call()));
  }

  /// As in `j < ends[row]`, which unoptimised code reads again in each iteration.
  bool boundsCounter(const llvm::Value* value) const {
    return llvm::any_of(value->users(), [&](const llvm::User* user) {
      if (llvm::isa<llvm::ExtractValueInst, llvm::CastInst>(user)) return boundsCounter(user);
      return !allSourcesAre(loop_, user, [](const llvm::Instruction& inst) {
        return !llvm::isa<llvm::PHINode>(inst);
      }) && !llvm::isa<llvm::PHINode>(user);
    });
  }

  /// Follows a value to a branch. One that is stored may come back by any load from the same space.
  bool steers(const llvm::Instruction* observer) {
    llvm::SmallVector<const llvm::Instruction*> work = {observer};
    while (!work.empty()) {
      for (const llvm::User* user : work.pop_back_val()->users()) {
        const auto* inst = llvm::cast<llvm::Instruction>(user);
        if (!loop_.contains(inst) || !seen_.insert(inst).second) continue;
        if (inst->isTerminator()) return true;
        work.push_back(inst);
        const Operation store(inst);
        if (!store.accessesMemory() || store.is(Op::Load) || !reloaded_.insert(store.access().space)) continue;
        for (const Operation& load : loads_) {
          if (load.access().space == store.access().space) work.push_back(load.call());
        }
      }
    }
    return false;
  }

  const llvm::Loop& loop_;
  bool hasFence_ = false;
  llvm::SmallVector<Operation> loads_;
  llvm::SmallSetVector<abi::Space, 4> written_;
  llvm::SmallSetVector<abi::Space, 4> reloaded_;
  llvm::SmallVector<const llvm::Instruction*> observers_;
  llvm::SmallPtrSet<const llvm::Instruction*, 32> seen_;
};

}  // namespace

const llvm::Instruction* polledBy(const llvm::Loop& loop, const llvm::DominatorTree& dominators) {
  return endsByItself(loop, dominators) ? nullptr : PollSearch(loop).run();
}

}  // namespace heddle::ir
