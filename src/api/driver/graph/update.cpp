#include "api/driver/graph/update.h"

#include <algorithm>
#include <tuple>

namespace heddle::driver {
namespace {

constexpr size_t kUnpaired = SIZE_MAX;

/// The steps on which none depends, oldest first.
std::vector<size_t> exitsOf(const Plan& plan) {
  std::vector<bool> isInner(plan.steps.size());
  for (const Plan::Step& step : plan.steps) {
    for (const size_t earlier : step.after) isInner[earlier] = true;
  }
  std::vector<size_t> exits;
  for (size_t i = 0; i < isInner.size(); ++i) {
    if (!isInner[i]) exits.push_back(i);
  }
  return exits;
}

int priorityOf(const KernelCall& call) {
  const auto found = call.attributes.find(CU_LAUNCH_ATTRIBUTE_PRIORITY);
  return found != call.attributes.end() ? found->second.priority : 0;
}

bool isLine(const Transfer& transfer) { return transfer.copy.box.height == 1 && transfer.copy.box.depth == 1; }

auto placesOf(const Transfer& transfer) {
  const device::Copy& copy = transfer.copy;
  return std::tuple(copy.to.start, copy.to.pitch, copy.from.start, copy.from.pitch, copy.box.rowBytes, copy.box.height,
                    copy.box.depth);
}

auto shapeOf(const CUDA_MEMSET_NODE_PARAMS& request) {
  return std::tie(request.width, request.height, request.pitch, request.elementSize);
}

}  // namespace

Error Update::refuse(CUgraphExecUpdateResult result, const char* why, CUgraphNode node, CUgraphNode from) {
  info_ = {result, node, from};
  return failure(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, why);
}

/// For each step of `next`, its partner in `old`. As on a GPU, the exits pair in the order in which they were made, and
/// the dependencies of a pair in the order of their edges.
Result<std::vector<size_t>> Update::pair(const Plan& next, const Plan& old) {
  const auto differs = [&](const char* why, CUgraphNode node, CUgraphNode from = nullptr) {
    return refuse(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, why, node, from);
  };
  if (next.steps.size() != old.steps.size()) return differs("the graph has another number of nodes", nullptr);
  std::vector<size_t> found = exitsOf(next);
  const std::vector<size_t> oldExits = exitsOf(old);
  if (found.size() != oldExits.size())
    return differs("the graph has another number of nodes that end it", next.steps[found.front()].node);

  std::vector<size_t> partners(next.steps.size(), kUnpaired), oldPartners = partners;
  for (size_t i = 0; i < found.size(); ++i) oldPartners[partners[found[i]] = oldExits[i]] = found[i];
  for (size_t done = 0; done < found.size(); ++done) {
    const Plan::Step& step = next.steps[found[done]];
    const std::vector<size_t>& oldAfter = old.steps[partners[found[done]]].after;
    if (step.after.size() != oldAfter.size()) return differs("a node has another number of dependencies", step.node);
    for (size_t i = 0; i < oldAfter.size(); ++i) {
      const size_t earlier = step.after[i];
      if (partners[earlier] == oldAfter[i]) continue;
      if (partners[earlier] != kUnpaired || oldPartners[oldAfter[i]] != kUnpaired)
        return differs("a node has other dependencies, or has them in another order", step.node,
                       next.steps[earlier].node);
      oldPartners[partners[earlier] = oldAfter[i]] = earlier;
      found.push_back(earlier);
    }
  }
  return partners;
}

Status Update::checkParameters(const Plan::Step& next, const Operation& old) {
  const auto fixed = [&](const char* why) {
    return refuse(CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED, why, next.node);
  };
  if (const auto* kernel = std::get_if<KernelCall>(&next.operation)) {
    const auto& before = std::get<KernelCall>(old);
    const bool heedsPriority = (flags_ & CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY) != 0;
    if (kernel->shape.cooperative != before.shape.cooperative ||
        (heedsPriority && priorityOf(*kernel) != priorityOf(before))) {
      return refuse(CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED,
                    "a kernel must stay cooperative or not, and keep a priority that the executable uses", next.node);
    }
  } else if (const auto* memset = std::get_if<Memset>(&next.operation)) {
    const CUDA_MEMSET_NODE_PARAMS& before = std::get<Memset>(old).request;
    if (std::max(memset->request.height, before.height) > 1 && shapeOf(memset->request) != shapeOf(before))
      return fixed("a memset of several rows can change only its address and its value");
  } else if (const auto* transfer = std::get_if<Transfer>(&next.operation)) {
    const auto& before = std::get<Transfer>(old);
    if (transfer->request.srcMemoryType != before.request.srcMemoryType ||
        transfer->request.dstMemoryType != before.request.dstMemoryType)
      return fixed("a copy cannot change its kind");
    if (!(isLine(*transfer) && isLine(before)) && placesOf(*transfer) != placesOf(before))
      return fixed("a copy of several rows cannot change");
  }
  return {};
}

Status Update::adopt(Plan::Step& next, const Plan::Step& old) {
  if (typeOf(next.operation) != typeOf(old.operation))
    return refuse(CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED, "a node has another type", next.node);
  if (next.bodies.size() != old.bodies.size())
    return refuse(CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED, "a node has another number of bodies", next.node);
  HEDDLE_TRY(checkParameters(next, old.operation));
  for (size_t i = 0; i < next.bodies.size(); ++i) HEDDLE_TRY(adopt(*next.bodies[i], *old.bodies[i]));
  next.node = old.node;
  next.isEnabled = old.isEnabled;
  return {};
}

Status Update::adopt(Plan& next, const Plan& old) {
  HEDDLE_LET(partners, pair(next, old));
  // Of several faults, a GPU names that of the newest node.
  for (size_t i = partners.size(); i-- > 0;) HEDDLE_TRY(adopt(next.steps[i], old.steps[partners[i]]));
  return {};
}

}  // namespace heddle::driver
