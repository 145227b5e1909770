// What is decided about a kernel between its last change as thread IR and its emission.
#pragma once

#include "engine/ir/kernel.h"
#include "engine/target/target.h"
#include "engine/widen/analysis/sites.h"

namespace heddle::widen {

/// Without any of its passes, the plan is the plainest: resumable warps. Each pass that finds a better one also notes
/// that in an attribute of the kernel, for dumps and tests.
class Plan {
 public:
  Plan(ir::ThreadKernel& kernel, const Target& target) : kernel_(kernel), target_(target) {}

  // The passes, in their order.

  /// Picks groups of 32, 16, 8 or 1 threads. Where the lanes of a row would write far apart and those of a column side
  /// by side, it swaps the block's axes.
  void regroup();
  /// Runs barriers as loops over the groups, not as suspensions, if all threads reach each together.
  void reduceToLoops();
  /// Copies a short region's code for several groups.
  void unrollGroups();

  const BlockOrder& order();
  Geometry geometry() const { return geometry_.value_or(Geometry::warps(kernel_.block)); }
  const Divergence& divergence();
  const Sites& sites();
  /// See widen::groupsPerIteration.
  llvm::ArrayRef<unsigned> groupsPerIteration();
  /// A few words for --verbose.
  std::string describe();

 private:
  ir::ThreadKernel& kernel_;
  const Target& target_;
  std::optional<BlockOrder> order_;
  std::optional<Geometry> geometry_;
  std::optional<Divergence> divergence_;
  std::optional<Sites> sites_;
  llvm::SmallVector<unsigned> groupsPerIteration_;
};

}  // namespace heddle::widen
