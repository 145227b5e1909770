// The order in which a group visits the basic blocks that its lanes want.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace heddle::widen {

/// A topological order in which each loop, and all that a block dominates inside its loop, stand together. Lanes that
/// wait at an earlier block always go first, so they reconverge at the immediate post-dominator.
/// Needs: reducible flow, and loops with a preheader and one latch that only jumps back.
class BlockOrder {
 public:
  /// The place of every block from which a thread does nothing but return. Those are not in the order.
  static constexpr unsigned kExit = ~0U;

  explicit BlockOrder(llvm::Function& function);

  llvm::ArrayRef<llvm::BasicBlock*> blocks() const { return blocks_; }
  unsigned size() const { return blocks_.size(); }
  unsigned place(const llvm::BasicBlock* block) const {
    const auto found = places_.find(block);
    return found == places_.end() ? kExit : found->second;
  }
  const llvm::DominatorTree& dominators() const { return dominators_; }
  const llvm::LoopInfo& loops() const { return loops_; }

 private:
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<llvm::BasicBlock*> blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> places_;
};

}  // namespace heddle::widen
