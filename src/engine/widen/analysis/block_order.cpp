#include "engine/widen/analysis/block_order.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace heddle::widen {
namespace {

using llvm::BasicBlock;
using Blocks = llvm::SmallVector<BasicBlock*, 4>;

class Sorter {
 public:
  Sorter(llvm::Function& function, const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops)
      : dominators_(dominators), loops_(loops) {
    for (BasicBlock* block : llvm::post_order(&function)) {
      postOrder_.try_emplace(block, postOrder_.size());
      const bool leavesOnly =
          llvm::all_of(llvm::successors(block), [&](BasicBlock* next) { return exits_.contains(next); });
      const bool idle = llvm::none_of(*block, [](const llvm::Instruction& inst) { return inst.mayHaveSideEffects(); });
      if (leavesOnly && idle && !block->isEntryBlock()) exits_.insert(block);
    }
    visit(&function.getEntryBlock());
  }

  std::vector<BasicBlock*> take() { return std::move(sorted_); }

 private:
  /// It ends the kernel, so it need not wait for the end of a loop.
  static bool isFault(const BasicBlock* block) {
    return llvm::isa<llvm::UnreachableInst>(block->getTerminator()) && block->getSinglePredecessor() != nullptr;
  }

  void visit(BasicBlock* block) {
    sorted_.push_back(block);
    const llvm::Loop* loop = loops_.getLoopFor(block);
    Blocks inside;
    for (const llvm::DomTreeNode* node : dominators_.getNode(block)->children()) {
      BasicBlock* child = node->getBlock();
      if (exits_.contains(child)) continue;
      if (isFault(child)) {
        sorted_.push_back(child);
        continue;
      }
      const llvm::Loop* left = nullptr;
      for (const llvm::Loop* outer = loop; outer != nullptr && !outer->contains(child);
           outer = outer->getParentLoop()) {
        left = outer;
      }
      (left != nullptr ? after_[left] : inside).push_back(child);
    }
    visitAll(std::move(inside));
    if (loops_.isLoopHeader(block)) visitAll(after_.lookup(loop));
  }

  void visitAll(Blocks blocks) {
    llvm::sort(blocks, [&](BasicBlock* a, BasicBlock* b) { return postOrder_[a] > postOrder_[b]; });
    for (BasicBlock* block : blocks) visit(block);
  }

  const llvm::DominatorTree& dominators_;
  const llvm::LoopInfo& loops_;
  llvm::DenseMap<const BasicBlock*, unsigned> postOrder_;
  llvm::DenseSet<const BasicBlock*> exits_;
  llvm::DenseMap<const llvm::Loop*, Blocks> after_;
  std::vector<BasicBlock*> sorted_;
};

}  // namespace

BlockOrder::BlockOrder(llvm::Function& function)
    : dominators_(function), loops_(dominators_), blocks_(Sorter(function, dominators_, loops_).take()) {
  for (BasicBlock* block : blocks_) places_.try_emplace(block, places_.size());
}

}  // namespace heddle::widen
