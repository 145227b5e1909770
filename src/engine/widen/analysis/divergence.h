// Shapes, and where lanes may wait while others run. Each depends on the other.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <vector>

#include "engine/widen/analysis/block_order.h"
#include "engine/widen/analysis/shape.h"

namespace heddle::widen {

/// Places in the BlockOrder, ascending.
using Places = llvm::SmallVector<unsigned, 4>;

/// Where a group goes from a block. This is partial linearisation (Moll and Hack, PLDI 2018): a branch on a uniform
/// value stays a branch, and at any other the group takes the earliest block and leaves the rest pending.
struct Route {
  /// The blocks at which lanes may wait. The group goes to the first, and ends if there is none.
  Places wanted;
  /// Some lane certainly waits at the first.
  bool sure = false;
};

class Divergence {
 public:
  Divergence(const BlockOrder& order, const Geometry& geometry, Among among);

  const BlockOrder& order() const { return order_; }
  Shape shape(const llvm::Value* value) const;
  bool isUniform(const llvm::Value* value) const { return shape(value).isUniform(); }
  /// Whether the block's lanes may take both ways out of it.
  bool splits(const llvm::BasicBlock* block) const;

  /// The blocks at which other lanes may wait while this one runs.
  const Places& pending(unsigned place) const { return pending_[place]; }
  bool isPending(unsigned place, unsigned during) const { return llvm::is_contained(pending_[during], place); }
  /// Whether lanes may leave the loop at different turns.
  bool isDivergent(const llvm::Loop& loop) const;

  /// The route once the lanes of the block at `place` have gone to `targets`. With none, they were not there or left.
  Route route(unsigned place, llvm::ArrayRef<llvm::BasicBlock*> targets) const;

  void print(llvm::raw_ostream& out) const;

 private:
  bool updateShapes();
  Shape shapeOfPhi(const llvm::PHINode& phi) const;
  bool updatePending();
  bool follow(const Route& route);

  const BlockOrder& order_;
  Geometry geometry_;
  Among among_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  std::vector<Places> pending_;
};

}  // namespace heddle::widen
