// Control flow as masks: which lanes wait at which block, and where the group goes next.
#pragma once

#include "engine/widen/analysis/sites.h"
#include "engine/widen/emit/group.h"

namespace heddle::widen {

/// Each block has a variable for its mask and one for each phi. They mean something only while the block is pending or
/// next, and become SSA values later.
class Router {
 public:
  /// The group goes to `done` when no lane is left. `live` is a mask variable from which lanes that return are taken.
  Router(Group& group, const Sites& sites, llvm::BasicBlock* done, llvm::Value* live);

  /// Jumps into a block without phis, with no other lanes pending.
  void start(llvm::BasicBlock* block, llvm::Value* mask);
  /// Begins the code of the block at `place`, and defines its phis.
  void enter(unsigned place);
  /// Ends it, as its terminator says.
  void leave(unsigned place);
  /// Ends it without its lanes.
  void abandon(unsigned place);

 private:
  struct Node {
    llvm::BasicBlock* guard;  ///< Skips the body if no lane wants it.
    llvm::BasicBlock* body;
    llvm::AllocaInst* mask;
    /// The earliest block that always has the same lanes, so that a mask that was full is known to be so again.
    unsigned sameLanesAs;
  };

  unsigned findSameLanes(unsigned place) const;
  bool keepsLanes(unsigned place, unsigned from, unsigned until) const;
  llvm::Value* loadMask(unsigned place);
  llvm::AllocaInst* incoming(const llvm::PHINode& phi);
  void send(unsigned from, llvm::BasicBlock* target, llvm::Value* lanes);
  void go(const Route& route);

  Group& group_;
  llvm::IRBuilder<>& ir_;
  const Divergence& divergence_;
  const BlockOrder& order_;
  const Sites& sites_;
  llvm::BasicBlock* done_;
  llvm::Value* live_;
  std::vector<Node> nodes_;
  llvm::DenseMap<const llvm::PHINode*, llvm::AllocaInst*> incoming_;
};

}  // namespace heddle::widen
