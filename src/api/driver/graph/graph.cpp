#include "api/driver/graph/graph.h"

#include <algorithm>
#include <unordered_map>

#include "api/driver/core/system.h"

namespace heddle::driver {
namespace {

auto dependencyOn(Node& dependent, const Node* node) {
  return std::ranges::find(dependent.dependencies, node, &Dependency::node);
}

Status checkEdge(const CUgraphEdgeData& edge, const Node& from) {
  const bool isPlain = edge.type == CU_GRAPH_DEPENDENCY_TYPE_DEFAULT && edge.from_port == 0;
  const bool isKnown = edge.type <= CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC &&
                       edge.from_port <= CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER && edge.to_port == 0;
  if (isKnown && (isPlain || typeOf(from.work.operation) == CU_GRAPH_NODE_TYPE_KERNEL)) return {};
  return invalidValue("the node has no such type of edge or port");
}

Error fixedByMemoryNodes() { return invalidValue("nothing can be removed from a graph that has memory nodes"); }

}  // namespace

Result<Node*> Graph::member(CUgraphNode handle) const {
  HEDDLE_LET(node, Node::find(handle));
  if (&node->graph != this) return invalidValue("the node is in another graph");
  return node;
}

std::vector<Dependency> Graph::dependentsOf(const Node& node) const {
  std::vector<Dependency> dependents;
  for (const auto& other : nodes_) {
    const auto found = dependencyOn(*other, &node);
    if (found != other->dependencies.end()) dependents.push_back({other.get(), found->edge});
  }
  return dependents;
}

bool Graph::contains(std::initializer_list<CUgraphNodeType> types) const {
  return std::ranges::any_of(nodes_, [&](const auto& node) {
    return std::ranges::count(types, typeOf(node->work.operation)) != 0 ||
           std::ranges::any_of(node->work.bodies, [&](const auto& body) { return body->contains(types); });
  });
}

std::shared_ptr<GraphMemory> Graph::freedBefore(std::span<const CUgraphNode> nodes,
                                                const std::function<bool(const GraphMemory&)>& suits) const {
  // A block that is not found costs only addresses, while a search of all ancestors for each node would be quadratic.
  constexpr size_t kMostVisited = 256;
  std::vector<const Node*> found;
  for (CUgraphNode handle : nodes) {
    if (const Result<Node*> node = member(handle)) found.push_back(*node);
  }
  for (size_t next = 0; next < std::min(found.size(), kMostVisited); ++next) {
    if (const auto* free = std::get_if<GraphFree>(&found[next]->work.operation)) {
      const BlockUse& use = blocks_.at(free->memory.get());
      if (use.isAllocatedHere && use.freedBy == found[next] && suits(*free->memory)) return free->memory;
    }
    for (const Dependency& dependency : found[next]->dependencies) {
      if (found.size() < kMostVisited && std::ranges::count(found, dependency.node) == 0)
        found.push_back(dependency.node);
    }
  }
  return nullptr;
}

Result<Node*> Graph::add(Work work, std::span<const CUgraphNode> after, const CUgraphEdgeData* edges) {
  if (!after.empty() && after.data() == nullptr) return nullArgument("the list of dependencies");
  const auto node = std::make_shared<Node>(*this, std::move(work));
  const auto* free = std::get_if<GraphFree>(&node->work.operation);
  if (free != nullptr && blocks_[free->memory.get()].freedBy != nullptr)
    return invalidValue("the graph frees this address already");
  for (size_t i = 0; i < after.size(); ++i) {
    HEDDLE_TRY(connect(after[i], node->handle(), edges != nullptr ? edges[i] : CUgraphEdgeData{}));
  }
  for (const auto& body : node->work.bodies) {
    body->parent = this;
    body->unpublish();
  }
  if (const auto* conditional = std::get_if<Conditional>(&node->work.operation)) conditional->condition->hasNode = true;
  if (const auto* allocation = std::get_if<GraphAllocation>(&node->work.operation))
    blocks_[allocation->memory.get()] = {.isAllocatedHere = true};
  if (free != nullptr) blocks_[free->memory.get()].freedBy = node.get();
  nodes_.push_back(node);
  return node.get();
}

Status Graph::remove(Node& node) {
  if (contains({CU_GRAPH_NODE_TYPE_MEM_ALLOC, CU_GRAPH_NODE_TYPE_MEM_FREE})) return fixedByMemoryNodes();
  for (const auto& other : nodes_) {
    std::erase_if(other->dependencies, [&](const Dependency& dependency) { return dependency.node == &node; });
  }
  if (const auto* conditional = std::get_if<Conditional>(&node.work.operation)) conditional->condition->hasNode = false;
  nodes_.erase(std::ranges::find(nodes_, &node, &std::shared_ptr<Node>::get));
  return {};
}

Status Graph::connect(CUgraphNode from, CUgraphNode to, const CUgraphEdgeData& edge) {
  HEDDLE_LET(first, member(from));
  HEDDLE_LET(second, member(to));
  HEDDLE_TRY(checkEdge(edge, *first));
  if (first == second) return invalidValue("a node cannot depend on itself");
  if (dependencyOn(*second, first) != second->dependencies.end()) return invalidValue("the dependency exists already");
  second->dependencies.push_back({first, edge});
  return {};
}

Status Graph::disconnect(CUgraphNode from, CUgraphNode to) {
  if (contains({CU_GRAPH_NODE_TYPE_MEM_ALLOC, CU_GRAPH_NODE_TYPE_MEM_FREE})) return fixedByMemoryNodes();
  HEDDLE_LET(first, member(from));
  HEDDLE_LET(second, member(to));
  const auto found = dependencyOn(*second, first);
  if (found == second->dependencies.end()) return invalidValue("there is no such dependency");
  second->dependencies.erase(found);
  return {};
}

Result<std::shared_ptr<Graph>> Graph::clone() const {
  if (contains({CU_GRAPH_NODE_TYPE_MEM_ALLOC, CU_GRAPH_NODE_TYPE_MEM_FREE, CU_GRAPH_NODE_TYPE_CONDITIONAL})) {
    return failure(CUDA_ERROR_NOT_SUPPORTED, "CUDA cannot clone a graph that has memory or conditional nodes");
  }
  const auto copy = std::make_shared<Graph>();
  copy->userObjects = userObjects;
  std::unordered_map<const Node*, Node*> twins;
  for (const auto& node : nodes_) {
    Work work = node->work;
    for (auto& body : work.bodies) body = *body->clone();
    Node* twin = twins[node.get()] = *copy->add(std::move(work), {}, nullptr);
    twin->original = node->handle();
  }
  for (const auto& node : nodes_) {
    for (const auto& [other, edge] : node->dependencies)
      twins[node.get()]->dependencies.push_back({twins[other], edge});
  }
  return copy;
}

std::shared_ptr<Condition> Graph::condition(CUgraphConditionalHandle handle) const {
  if (const auto found = conditions_.find(handle); found != conditions_.end()) return found->second;
  return parent != nullptr ? parent->condition(handle) : nullptr;
}

Result<CUgraphConditionalHandle> Graph::addCondition(CUdevice ordinal, std::optional<unsigned> initial) {
  HEDDLE_LET(word, memory().allocateInternal(ordinal, device::MemoryKind::Device, sizeof(unsigned)));
  conditions_[word->address.value()] = std::make_shared<Condition>(Condition{word, initial});
  return word->address.value();
}

std::unordered_set<const Node*> withAncestors(std::vector<const Node*> nodes) {
  std::unordered_set<const Node*> found;
  while (!nodes.empty()) {
    const Node* node = nodes.back();
    nodes.pop_back();
    if (!found.insert(node).second) continue;
    for (const Dependency& dependency : node->dependencies) nodes.push_back(dependency.node);
  }
  return found;
}

}  // namespace heddle::driver
