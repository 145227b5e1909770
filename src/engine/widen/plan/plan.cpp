#include "engine/widen/plan/plan.h"

#include <llvm/ADT/StringExtras.h>

#include "engine/widen/analysis/cost.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {

void Plan::regroup() {
  constexpr double kWorthSwapping = 0.8;
  const Grouping along = chooseGrouping(kernel_, order(), target_);
  geometry_ = along.geometry;
  if (along.cost && kernel_.block->y >= 8) {
    swapAxes(kernel_);
    const Grouping down = chooseGrouping(kernel_, order(), target_);
    if (down.cost && *down.cost < kWorthSwapping * *along.cost) {
      geometry_ = down.geometry;
    } else {
      swapAxes(kernel_);
    }
  }
  if (geometry_->width != abi::kWarpSize) kernel_.function->addFnAttr("heddle-lanes", llvm::utostr(geometry_->width));
}

void Plan::reduceToLoops() {
  if (sites_.emplace(divergence(), geometry(), Sites::Wish::Loops).reduceToLoops())
    kernel_.function->addFnAttr("heddle-loops");
}

void Plan::unrollGroups() {
  groupsPerIteration_ = widen::groupsPerIteration(divergence(), sites(), geometry(), target_);
  if (*llvm::max_element(groupsPerIteration_) == 1) return;
  const auto counts = llvm::map_range(groupsPerIteration_, [](unsigned count) { return llvm::utostr(count); });
  kernel_.function->addFnAttr("heddle-groups", llvm::join(llvm::to_vector(counts), ","));
}

const BlockOrder& Plan::order() { return order_ ? *order_ : order_.emplace(*kernel_.function); }

const Divergence& Plan::divergence() {
  return divergence_ ? *divergence_ : divergence_.emplace(order(), geometry(), Among::Group);
}

const Sites& Plan::sites() {
  if (sites_) return *sites_;
  // Only warps can be resumed.
  const bool areWarps =
      geometry().width == abi::kWarpSize && geometry().byRows == Geometry::warps(kernel_.block).byRows;
  return sites_.emplace(divergence(), geometry(), areWarps ? Sites::Wish::Resumable : Sites::Wish::Loops);
}

llvm::ArrayRef<unsigned> Plan::groupsPerIteration() {
  groupsPerIteration_.resize(sites().size() + 1, 1);
  return groupsPerIteration_;
}

std::string Plan::describe() {
  const std::string groups =
      geometry().isScalar() ? "one thread at a time" : std::to_string(geometry().width) + " threads at a time";
  return groups + (sites().reduceToLoops() ? ", in plain loops" : ", as resumable warps");
}

}  // namespace heddle::widen
