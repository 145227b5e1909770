// The nodes of graphs: adding them, and reading and changing their parameters.
#include "api/driver/entry/enter_graphs.h"
#include "api/driver/graph/graph_memory.h"
#include "api/driver/graph/work.h"
#include "api/driver/queue/event.h"
#include "api/driver/queue/launch.h"

namespace heddle::driver {
namespace {

Status addNode(CUgraphNode* node, Graph& graph, std::span<const CUgraphNode> after, Result<Work> work,
               const CUgraphEdgeData* edges = nullptr) {
  HEDDLE_NEED(node);
  HEDDLE_TRY(work);
  return handOut(node, graph.add(std::move(*work), after, edges));
}

Error otherType() { return invalidValue("the node is of another type"); }

Status changeNode(Node& node, Result<Work> work) {
  HEDDLE_TRY(work);
  if (typeOf(work->operation) != typeOf(node.work.operation)) return otherType();
  keepAttributes(work->operation, node.work.operation);
  for (const auto& body : work->bodies) body->parent = &node.graph;
  node.work = std::move(*work);
  return {};
}

/// `body` takes the node's operation, which must be a T.
template <class T, class Body>
CUresult enterNode(CUgraphNode handle, const Body& body, const char* entryPoint = __builtin_FUNCTION()) {
  const auto typed = [&](Node& node) -> Status {
    T* operation = std::get_if<T>(&node.work.operation);
    return operation != nullptr ? body(*operation) : otherType();
  };
  return enterGraphs<Node>(handle, typed, entryPoint);
}

}  // namespace

extern "C" {

CUresult cuGraphAddNode_v2(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, const CUgraphEdgeData* edges,
                           size_t count, CUgraphNodeParams* request) {
  return enterGraphs<Graph>(handle, [&](Graph& graph) {
    return addNode(node, graph, {after, count}, anyWork(request, &graph, {after, count}), edges);
  });
}

CUresult cuGraphAddEmptyNode(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count) {
  return enterGraphs<Graph>(handle, [&](Graph& graph) { return addNode(node, graph, {after, count}, Work{}); });
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                                 const CUDA_KERNEL_NODE_PARAMS* request) {
  return enterGraphs<Graph>(handle,
                            [&](Graph& graph) { return addNode(node, graph, {after, count}, kernelWork(request)); });
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                              const CUDA_MEMCPY3D* request, CUcontext) {
  return enterGraphs<Graph>(handle,
                            [&](Graph& graph) { return addNode(node, graph, {after, count}, copyWork(request)); });
}

CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS* request, CUcontext) {
  return enterGraphs<Graph>(handle,
                            [&](Graph& graph) { return addNode(node, graph, {after, count}, memsetWork(request)); });
}

CUresult cuGraphAddHostNode(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                            const CUDA_HOST_NODE_PARAMS* request) {
  return enterGraphs<Graph>(handle,
                            [&](Graph& graph) { return addNode(node, graph, {after, count}, hostWork(request)); });
}

CUresult cuGraphAddBatchMemOpNode(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                                  const CUDA_BATCH_MEM_OP_NODE_PARAMS* request) {
  return enterGraphs<Graph>(handle,
                            [&](Graph& graph) { return addNode(node, graph, {after, count}, wordWork(request)); });
}

CUresult cuGraphAddEventRecordNode(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                                   CUevent event) {
  return enterGraphs<Graph>(handle,
                            [&](Graph& graph) { return addNode(node, graph, {after, count}, recordWork(event)); });
}

CUresult cuGraphAddEventWaitNode(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                                 CUevent event) {
  return enterGraphs<Graph>(handle,
                            [&](Graph& graph) { return addNode(node, graph, {after, count}, waitWork(event)); });
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                                  CUgraph child) {
  return enterGraphs<Graph>(handle,
                            [&](Graph& graph) { return addNode(node, graph, {after, count}, childWork(child)); });
}

CUresult cuGraphAddMemAllocNode(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                                CUDA_MEM_ALLOC_NODE_PARAMS* request) {
  return enterGraphs<Graph>(handle, [&](Graph& graph) {
    return addNode(node, graph, {after, count}, allocationWork(request, graph, {after, count}));
  });
}

CUresult cuGraphAddMemFreeNode(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                               CUdeviceptr address) {
  return enterGraphs<Graph>(handle,
                            [&](Graph& graph) { return addNode(node, graph, {after, count}, freeWork(address)); });
}

CUresult cuGraphNodeSetParams(CUgraphNode handle, CUgraphNodeParams* request) {
  return enterGraphs<Node>(handle, [&](Node& node) { return changeNode(node, anyWork(request, nullptr)); });
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode handle, const CUDA_KERNEL_NODE_PARAMS* request) {
  return enterGraphs<Node>(handle, [&](Node& node) { return changeNode(node, kernelWork(request)); });
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode handle, const CUDA_MEMCPY3D* request) {
  return enterGraphs<Node>(handle, [&](Node& node) { return changeNode(node, copyWork(request)); });
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode handle, const CUDA_MEMSET_NODE_PARAMS* request) {
  return enterGraphs<Node>(handle, [&](Node& node) { return changeNode(node, memsetWork(request)); });
}

CUresult cuGraphHostNodeSetParams(CUgraphNode handle, const CUDA_HOST_NODE_PARAMS* request) {
  return enterGraphs<Node>(handle, [&](Node& node) { return changeNode(node, hostWork(request)); });
}

CUresult cuGraphBatchMemOpNodeSetParams(CUgraphNode handle, const CUDA_BATCH_MEM_OP_NODE_PARAMS* request) {
  return enterGraphs<Node>(handle, [&](Node& node) { return changeNode(node, wordWork(request)); });
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode handle, CUevent event) {
  return enterGraphs<Node>(handle, [&](Node& node) { return changeNode(node, recordWork(event)); });
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode handle, CUevent event) {
  return enterGraphs<Node>(handle, [&](Node& node) { return changeNode(node, waitWork(event)); });
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* request) {
  return enterNode<Transfer>(node, [&](Transfer& transfer) { return answer(request, transfer.request); });
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* request) {
  return enterNode<Memset>(node, [&](Memset& memset) { return answer(request, memset.request); });
}

CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS* request) {
  return enterNode<HostCall>(node, [&](HostCall& call) { return answer(request, call.request); });
}

CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent* event) {
  return enterNode<EventRecord>(node, [&](EventRecord& record) { return answer(event, record.event->handle()); });
}

CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent* event) {
  return enterNode<EventWait>(node, [&](EventWait& wait) { return answer(event, wait.event->handle()); });
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* request) {
  return enterNode<GraphAllocation>(node,
                                    [&](GraphAllocation& allocation) { return answer(request, allocation.request); });
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr* address) {
  return enterNode<GraphFree>(node,
                              [&](GraphFree& free) { return answer(address, free.memory->block().address.value()); });
}

CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode node, CUDA_BATCH_MEM_OP_NODE_PARAMS* request) {
  return enterNode<WordOperations>(node, [&](WordOperations& batch) {
    return answer(request, CUDA_BATCH_MEM_OP_NODE_PARAMS{batch.context, static_cast<unsigned>(batch.requests.size()),
                                                         batch.requests.data(), 0});
  });
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode handle, CUgraph* graph) {
  return enterGraphs<Node>(handle, [&](Node& node) {
    return std::holds_alternative<ChildGraph>(node.work.operation) ? answer(graph, node.work.bodies.front()->handle())
                                                                   : otherType();
  });
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* request) {
  return enterNode<KernelCall>(node, [&](KernelCall& call) {
    const auto [grid, block] = std::pair(call.shape.grid, call.shape.block);
    return answer(request,
                  CUDA_KERNEL_NODE_PARAMS{call.function->handle(), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                          call.shape.dynamicSharedBytes, call.arguments->pointers.data(), nullptr,
                                          nullptr, call.function->owner()->handle()});
  });
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID id, CUkernelNodeAttrValue* value) {
  return enterNode<KernelCall>(node, [&](KernelCall& call) -> Status {
    if (id > CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING)
      return invalidValue("there is no such launch attribute");
    CUkernelNodeAttrValue kept = call.attributes[id];
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) kept.cooperative = call.shape.cooperative;
    if (const auto size = call.shape.cluster; size && id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      kept.clusterDim = {size->x, size->y, size->z};
    return answer(value, kept);
  });
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID id, const CUkernelNodeAttrValue* value) {
  return enterNode<KernelCall>(node, [&](KernelCall& call) -> Status {
    HEDDLE_NEED(value);
    HEDDLE_TRY(applyAttribute(id, *value, call.shape));
    call.attributes[id] = *value;
    return {};
  });
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
  return enterGraphs<Node>(to, [&](Node& node) -> Status {
    HEDDLE_LET(source, Node::find(from));
    if (!std::holds_alternative<KernelCall>(node.work.operation) ||
        !std::holds_alternative<KernelCall>(source->work.operation))
      return otherType();
    keepAttributes(node.work.operation, source->work.operation);
    return {};
  });
}

}  // extern "C"
}  // namespace heddle::driver
