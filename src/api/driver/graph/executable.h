// Executable graphs. A launch puts the nodes into its stream in an order that respects their dependencies: each kernel
// fills all cores as it is, so branches gain nothing from running side by side.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "api/driver/graph/graph.h"
#include "api/driver/queue/stream.h"

namespace heddle::driver {

/// A snapshot of a graph. Launches share it, so it is copied before a change if one is under way.
struct Plan {
  struct Step {
    CUgraphNode node;  ///< The node of the graph that was instantiated, which may be gone.
    Operation operation;
    std::vector<std::shared_ptr<Plan>> bodies;
    std::vector<size_t> after;
    bool isEnabled = true;
  };

  std::vector<Step> steps;  ///< In the order in which the nodes were made.
  std::vector<size_t> order;
  std::vector<std::shared_ptr<Condition>> conditions;
  std::vector<UserReference> userObjects;
};

/// All but `launch` need the graph lock.
class Executable : public Handled<Executable, CUgraphExec, Kind::Executable> {
 public:
  Executable(Context& context, std::shared_ptr<Plan> plan, uint64_t flags);

  /// Fills in the results in `request`.
  static Result<Executable*> instantiate(Context& context, Graph& graph, CUDA_GRAPH_INSTANTIATE_PARAMS& request);

  uint64_t flags() const { return flags_; }
  Status launch(Stream& stream);

  /// Takes the parameters of a graph of the same shape.
  Status update(const Graph& graph, CUgraphExecUpdateResultInfo& info);
  Status replace(CUgraphNode node, const Work& work);
  Status setEnabled(CUgraphNode node, bool isEnabled);
  Result<bool> isEnabled(CUgraphNode node);

 private:
  Status change(CUgraphNode node, const std::function<Status(Plan::Step&)>& how);

  uint64_t flags_;
  std::shared_ptr<device::Device> device_;
  std::mutex mutex_;
  std::shared_ptr<Plan> plan_;
  device::Event lastLaunch_;
};

}  // namespace heddle::driver
