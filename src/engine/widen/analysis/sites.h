// The places at which a group suspends, and what it must keep there.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "engine/ir/ops.h"
#include "engine/widen/analysis/divergence.h"

namespace heddle::widen {

struct Site {
  ir::Operation sync;
  /// Above 0, and ascending along the program.
  unsigned point = 0;
  /// The warp's live lanes may not all be here together.
  bool partial = false;
  /// What the next block needs from before, apart from the results of `sync`.
  llvm::SmallVector<llvm::Instruction*, 8> live;
};

/// Needs: each Sync, with its results, at the end of a block that is the only way into the next.
class Sites {
 public:
  /// Resumable leaves the order of the warps to the device, whatever the sites are. The groups must then be warps.
  enum class Wish : uint8_t { Loops, Resumable };

  Sites(const Divergence& inGroup, const Geometry& geometry, Wish wish = Wish::Loops);

  /// Every site is a barrier that all threads with a barrier ahead reach together, so the kernel is plain loops over
  /// its groups.
  bool reduceToLoops() const { return reduceToLoops_; }

  /// Some threads may return while others go on to a barrier.
  bool exitsEarly() const { return exitsEarly_; }
  /// For a value that lives across a site: whether all threads of the block hold the same.
  bool isSameInBlock(const llvm::Value* value) const { return sameInBlock_.contains(value); }
  /// The blocks that run from `point` until the next sites.
  llvm::SmallVector<const llvm::BasicBlock*> stretchFrom(unsigned point) const;
  unsigned size() const { return sites_.size(); }
  bool countsPredicates() const;
  bool anyIsPartial() const;
  auto all() const { return llvm::make_second_range(sites_); }
  /// The points that a block may reach next from `point`. Among them 0 is the end, and for `point` the start.
  llvm::SmallVector<unsigned> pointsAfter(unsigned point) const;
  /// The site that ends `block`, or null.
  const Site* at(const llvm::BasicBlock* block) const;

 private:
  void find(const Divergence& inGroup);
  void classify(const Divergence& inGroup, const Geometry& geometry);
  void findLiveValues(const BlockOrder& order);

  llvm::MapVector<const llvm::BasicBlock*, Site> sites_;
  llvm::SmallPtrSet<const llvm::Value*, 8> sameInBlock_;
  const llvm::BasicBlock* start_;
  bool reduceToLoops_;
  bool exitsEarly_ = false;
};

}  // namespace heddle::widen
