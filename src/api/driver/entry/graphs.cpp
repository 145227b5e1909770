// Graphs and their structure, user objects, and the accounts of graph memory.
#include "api/driver/entry/enter_graphs.h"
#include "api/driver/graph/graph_memory.h"
#include "support/files.h"

namespace heddle::driver {
namespace {

struct Edge {
  const Node* from;
  const Node* to;
  CUgraphEdgeData data;
};

CUgraphNode handleOf(const Node* node) { return node != nullptr ? node->handle() : nullptr; }

/// With no array to fill, gives the count alone. Spare places in the arrays are cleared.
Status listEdges(const std::vector<Edge>& edges, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data,
                 size_t* count) {
  HEDDLE_NEED(count);
  if (from == nullptr && to == nullptr) return answer(count, edges.size());
  for (size_t i = 0; i < *count; ++i) {
    const Edge edge = i < edges.size() ? edges[i] : Edge{};
    if (from != nullptr) from[i] = handleOf(edge.from);
    if (to != nullptr) to[i] = handleOf(edge.to);
    if (data != nullptr) {
      data[i] = edge.data;
    } else if (edge.data.type != 0 || edge.data.from_port != 0) {
      return failure(CUDA_ERROR_LOSSY_QUERY, "an edge has data, and there is no array to receive it");
    }
  }
  return answer(count, std::min(*count, edges.size()));
}

Status listNeighbours(const std::vector<Dependency>& others, CUgraphNode* nodes, CUgraphEdgeData* data, size_t* count) {
  std::vector<Edge> edges;
  edges.reserve(others.size());
  for (const auto& [node, edge] : others) edges.push_back({node, nullptr, edge});
  return listEdges(edges, nodes, nullptr, data, count);
}

template <class Predicate>
Status listNodes(const Graph& graph, const Predicate& isWanted, CUgraphNode* nodes, size_t* count) {
  std::vector<Dependency> wanted;
  for (const auto& node : graph.nodes()) {
    if (isWanted(*node)) wanted.push_back({node.get(), {}});
  }
  return listNeighbours(wanted, nodes, nullptr, count);
}

Status checkReferenceCount(unsigned count) {
  if (count == 0 || count > INT32_MAX) return invalidValue("the count of references is 0, or too large");
  return {};
}

}  // namespace

extern "C" {

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return enter([&]() -> Status {
    HEDDLE_NEED(graph);
    HEDDLE_TRY(checkFlags(flags, 0));
    return answer(graph, Graph::create().handle());
  });
}

CUresult cuGraphDestroy(CUgraph handle) {
  return enterGraphs<Graph>(handle, [](Graph& graph) -> Status {
    if (graph.parent != nullptr) return invalidValue("the graph belongs to a node");
    if (graph.openCaptures != 0) return failure(CUDA_ERROR_ILLEGAL_STATE, "a stream is capturing into the graph");
    graph.retire();
    return {};
  });
}

CUresult cuGraphClone(CUgraph* clone, CUgraph handle) {
  return enterGraphs<Graph>(handle, [&](Graph& graph) -> Status {
    HEDDLE_NEED(clone);
    HEDDLE_LET(copy, graph.clone());
    copy->publish();
    return answer(clone, copy->handle());
  });
}

CUresult cuGraphNodeFindInClone(CUgraphNode* twin, CUgraphNode original, CUgraph clone) {
  return enterGraphs<Graph>(clone, [&](Graph& graph) -> Status {
    HEDDLE_TRY(Node::find(original));
    for (const auto& node : graph.nodes()) {
      if (node->original == original) return answer(twin, node->handle());
    }
    return invalidValue("the graph has no copy of the node");
  });
}

CUresult cuGraphDestroyNode(CUgraphNode handle) {
  return enterGraphs<Node>(handle, [](Node& node) { return node.graph.remove(node); });
}

CUresult cuGraphNodeGetType(CUgraphNode handle, CUgraphNodeType* type) {
  return enterGraphs<Node>(handle, [&](Node& node) { return answer(type, typeOf(node.work.operation)); });
}

CUresult cuGraphGetNodes(CUgraph handle, CUgraphNode* nodes, size_t* count) {
  return enterGraphs<Graph>(
      handle, [&](Graph& graph) { return listNodes(graph, [](const Node&) { return true; }, nodes, count); });
}

CUresult cuGraphGetRootNodes(CUgraph handle, CUgraphNode* nodes, size_t* count) {
  return enterGraphs<Graph>(handle, [&](Graph& graph) {
    return listNodes(graph, [](const Node& node) { return node.dependencies.empty(); }, nodes, count);
  });
}

CUresult cuGraphGetEdges_v2(CUgraph handle, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data, size_t* count) {
  return enterGraphs<Graph>(handle, [&](Graph& graph) -> Status {
    if ((from == nullptr) != (to == nullptr)) return invalidValue("give both arrays of nodes, or neither");
    std::vector<Edge> edges;
    for (const auto& node : graph.nodes()) {
      for (const auto& [earlier, edge] : node->dependencies) edges.push_back({earlier, node.get(), edge});
    }
    return listEdges(edges, from, to, data, count);
  });
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode handle, CUgraphNode* nodes, CUgraphEdgeData* data, size_t* count) {
  return enterGraphs<Node>(handle, [&](Node& node) { return listNeighbours(node.dependencies, nodes, data, count); });
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode handle, CUgraphNode* nodes, CUgraphEdgeData* data, size_t* count) {
  return enterGraphs<Node>(
      handle, [&](Node& node) { return listNeighbours(node.graph.dependentsOf(node), nodes, data, count); });
}

CUresult cuGraphAddDependencies_v2(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* data, size_t count) {
  return enterGraphs<Graph>(handle, [&](Graph& graph) -> Status {
    if (count != 0 && (from == nullptr || to == nullptr)) return nullArgument("one of the lists");
    for (size_t i = 0; i < count; ++i)
      HEDDLE_TRY(graph.connect(from[i], to[i], data != nullptr ? data[i] : CUgraphEdgeData{}));
    return {};
  });
}

CUresult cuGraphRemoveDependencies_v2(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                                      const CUgraphEdgeData*, size_t count) {
  return enterGraphs<Graph>(handle, [&](Graph& graph) -> Status {
    if (count != 0 && (from == nullptr || to == nullptr)) return nullArgument("one of the lists");
    for (size_t i = 0; i < count; ++i) HEDDLE_TRY(graph.disconnect(from[i], to[i]));
    return {};
  });
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* condition, CUgraph handle, CUcontext contextHandle,
                                        unsigned initial, unsigned flags) {
  return enterGraphs<Graph>(handle, [&](Graph& graph) -> Status {
    HEDDLE_NEED(condition);
    HEDDLE_TRY(checkFlags(flags, CU_GRAPH_COND_ASSIGN_DEFAULT));
    HEDDLE_LET(context, Context::resolve(contextHandle));
    return answer(condition,
                  graph.addCondition(context->ordinal(), flags != 0 ? std::optional(initial) : std::nullopt));
  });
}

CUresult cuGraphDebugDotPrint(CUgraph handle, const char* path, unsigned flags) {
  return enterGraphs<Graph>(handle, [&](Graph& graph) -> Status {
    HEDDLE_NEED(path);
    const Status written = writeFile(path, dotText(graph, flags));
    return written ? Status() : failure(CUDA_ERROR_OPERATING_SYSTEM, written.error().message);
  });
}

CUresult cuUserObjectCreate(CUuserObject* object, void* resource, CUhostFn destructor, unsigned count, unsigned flags) {
  return enter([&]() -> Status {
    HEDDLE_NEED(object);
    HEDDLE_NEED(destructor);
    HEDDLE_TRY(checkReferenceCount(count));
    if (flags != CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)
      return invalidValue("the flags must be CU_USER_OBJECT_NO_DESTRUCTOR_SYNC");
    return answer(object, UserObject::create(resource, destructor, count).handle());
  });
}

CUresult cuUserObjectRetain(CUuserObject handle, unsigned count) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkReferenceCount(count));
    HEDDLE_LET(object, UserObject::find(handle));
    object->retain(count);
    return {};
  });
}

CUresult cuUserObjectRelease(CUuserObject handle, unsigned count) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkReferenceCount(count));
    HEDDLE_LET(object, UserObject::find(handle));
    return object->release(count);
  });
}

CUresult cuGraphRetainUserObject(CUgraph handle, CUuserObject objectHandle, unsigned count, unsigned flags) {
  return enterGraphs<Graph>(handle, [&](Graph& graph) -> Status {
    HEDDLE_TRY(checkFlags(flags, CU_GRAPH_USER_OBJECT_MOVE));
    HEDDLE_TRY(checkReferenceCount(count));
    HEDDLE_LET(object, UserObject::find(objectHandle));
    if (flags == 0) object->retain(count);
    graph.userObjects.emplace_back(*object, count);
    return {};
  });
}

CUresult cuGraphReleaseUserObject(CUgraph handle, CUuserObject objectHandle, unsigned count) {
  return enterGraphs<Graph>(handle, [&](Graph& graph) -> Status {
    HEDDLE_TRY(checkReferenceCount(count));
    HEDDLE_LET(object, UserObject::find(objectHandle));
    for (UserReference& reference : graph.userObjects) {
      if (&reference.object() == object) count = reference.release(count);
    }
    std::erase_if(graph.userObjects, [](const UserReference& reference) { return reference.count() == 0; });
    return count == 0 ? Status() : invalidValue("the graph holds fewer references than that");
  });
}

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void* value) {
  return enter([&] { return GraphMemory::attribute(device, attribute, value); });
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void* value) {
  return enter([&] { return GraphMemory::setAttribute(device, attribute, value); });
}

CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return enter([&] { return GraphMemory::trim(device); });
}

}  // extern "C"
}  // namespace heddle::driver
