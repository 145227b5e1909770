// Graphs, as a program builds and inspects them.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "api/driver/core/object.h"
#include "api/driver/graph/user_object.h"
#include "api/driver/queue/operation.h"
#include "device/memory/memory.h"

namespace heddle::driver {

/// One lock guards all graphs and captures, since a capture joins graphs, streams and events. Launches of executable
/// graphs do without it.
class GraphLock {
 public:
  GraphLock() : lock_(immortal<std::recursive_mutex>()) {}

 private:
  std::scoped_lock<std::recursive_mutex> lock_;
};

/// The 32 bits of device memory behind a CUgraphConditionalHandle, which is their address.
struct Condition {
  std::shared_ptr<const device::Allocation> word;
  std::optional<unsigned> initial;  ///< Its value at the start of each launch.
  bool hasNode = false;

  unsigned& value() const { return *reinterpret_cast<unsigned*>(device::Arena::locate(word->address)); }
};

/// What a node does.
struct Work {
  Operation operation;
  std::vector<std::shared_ptr<Graph>> bodies;  ///< Of a child graph or conditional node.
  std::vector<CUgraph> bodyHandles;            ///< The array that the maker of a conditional node is given.
};

class Node;

struct Dependency {
  Node* node;
  CUgraphEdgeData edge;
};

/// It lives as long as its graph holds it.
class Node : public Handled<Node, CUgraphNode, Kind::Node> {
 public:
  Node(Graph& graph, Work work) : graph(graph), work(std::move(work)) {}

  Graph& graph;
  Work work;
  std::vector<Dependency> dependencies;
  CUgraphNode original = nullptr;  ///< In a clone.
};

class Graph : public Handled<Graph, CUgraph, Kind::Graph> {
 public:
  const std::vector<std::shared_ptr<Node>>& nodes() const { return nodes_; }
  /// A node of this graph.
  Result<Node*> member(CUgraphNode handle) const;
  std::vector<Dependency> dependentsOf(const Node& node) const;
  /// Whether a node here or in a graph inside is of one of these types.
  bool contains(std::initializer_list<CUgraphNodeType> types) const;

  /// A block that this graph allocates, that one of the nodes or of their near ancestors frees, and that no node has
  /// taken over since. Null if none that `suits` is found.
  std::shared_ptr<GraphMemory> freedBefore(std::span<const CUgraphNode> nodes,
                                           const std::function<bool(const GraphMemory&)>& suits) const;

  /// `edges` may be null.
  Result<Node*> add(Work work, std::span<const CUgraphNode> after, const CUgraphEdgeData* edges);
  Status remove(Node& node);
  Status connect(CUgraphNode from, CUgraphNode to, const CUgraphEdgeData& edge);
  Status disconnect(CUgraphNode from, CUgraphNode to);
  /// The copy is not published.
  Result<std::shared_ptr<Graph>> clone() const;

  /// Also finds those of the graphs that this one is inside. Null if there is none.
  std::shared_ptr<Condition> condition(CUgraphConditionalHandle handle) const;
  Result<CUgraphConditionalHandle> addCondition(CUdevice ordinal, std::optional<unsigned> initial);
  const std::map<CUgraphConditionalHandle, std::shared_ptr<Condition>>& conditions() const { return conditions_; }

  std::vector<UserReference> userObjects;
  const Graph* parent = nullptr;  ///< The graph of the node that holds this one.
  unsigned openCaptures = 0;
  /// The executable graph, for a graph that may have only one at a time.
  CUgraphExec soleExecutable = nullptr;

 private:
  struct BlockUse {
    bool isAllocatedHere = false;
    const Node* freedBy = nullptr;  // Since its last allocation.
  };

  std::map<const GraphMemory*, BlockUse> blocks_;
  std::vector<std::shared_ptr<Node>> nodes_;
  std::map<CUgraphConditionalHandle, std::shared_ptr<Condition>> conditions_;
};

/// The nodes, and all that they depend on.
std::unordered_set<const Node*> withAncestors(std::vector<const Node*> nodes);

/// The graph in Graphviz's language.
std::string dotText(const Graph& graph, unsigned flags);

}  // namespace heddle::driver
