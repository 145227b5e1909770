#include "api/driver/graph/work.h"

#include <cstring>

#include "api/driver/graph/graph_memory.h"
#include "api/driver/memory/transfer.h"
#include "api/driver/queue/event.h"
#include "api/driver/queue/launch.h"

namespace heddle::driver {
namespace {

template <class T>
Result<Work> asWork(Result<T> operation) {
  HEDDLE_TRY(operation);
  return Work{std::move(*operation)};
}

/// The later versions of a structure begin as the first does.
template <class Earlier, class Later>
Earlier headOf(const Later& later) {
  static_assert(sizeof(Earlier) <= sizeof(Later));
  Earlier earlier;
  std::memcpy(&earlier, &later, sizeof earlier);
  return earlier;
}

template <class Earlier, class Later>
Result<Work> workOfHead(Result<Work> (*make)(const Earlier*), const Later& later) {
  const auto earlier = headOf<Earlier>(later);
  return make(&earlier);
}

Result<Work> movedChildWork(CUgraph handle, const Graph* parent) {
  HEDDLE_LET(child, Graph::find(handle));
  while (parent->parent != nullptr) parent = parent->parent;
  if (child->parent != nullptr || child == parent)
    return invalidValue("the graph is inside a node, or would be inside itself");
  return Work{ChildGraph{}, {child->share()}};
}

Result<Work> conditionalWork(CUDA_CONDITIONAL_NODE_PARAMS& request, const Graph& graph) {
  const std::shared_ptr<Condition> condition = graph.condition(request.handle);
  if (!condition || condition->hasNode)
    return invalidValue("the conditional handle is unknown, or has its node already");
  const unsigned most = request.type == CU_GRAPH_COND_TYPE_IF      ? 2
                        : request.type == CU_GRAPH_COND_TYPE_WHILE ? 1
                                                                   : 1 << 16;
  if (request.type > CU_GRAPH_COND_TYPE_SWITCH || request.size == 0 || request.size > most) {
    return invalidValue("an IF node has one body or two, a WHILE node one, and a SWITCH node at least one");
  }
  Work work{Conditional{request.type, condition}};
  for (unsigned i = 0; i < request.size; ++i) {
    work.bodyHandles.push_back(work.bodies.emplace_back(std::make_shared<Graph>())->handle());
  }
  request.phGraph_out = work.bodyHandles.data();
  return work;
}

Result<Work> newNodeWork(CUgraphNodeParams& request, const Graph& graph, std::span<const CUgraphNode> after) {
  if (request.type == CU_GRAPH_NODE_TYPE_MEM_FREE) return freeWork(request.free.dptr);
  if (request.type == CU_GRAPH_NODE_TYPE_CONDITIONAL) return conditionalWork(request.conditional, graph);
  auto allocation = headOf<CUDA_MEM_ALLOC_NODE_PARAMS>(request.alloc);
  Result<Work> work = allocationWork(&allocation, graph, after);
  request.alloc.dptr = allocation.dptr;
  return work;
}

}  // namespace

Result<Work> kernelWork(const CUDA_KERNEL_NODE_PARAMS* request) {
  HEDDLE_NEED(request);
  const device::LaunchShape shape{{request->gridDimX, request->gridDimY, request->gridDimZ},
                                  {request->blockDimX, request->blockDimY, request->blockDimZ},
                                  request->sharedMemBytes};
  // With a function, the kernel and the context may be anything.
  CUfunction function = request->func != nullptr ? request->func : reinterpret_cast<CUfunction>(request->kern);
  Context* context = nullptr;
  if (request->func == nullptr) {
    HEDDLE_LET(named, Context::resolve(request->ctx));
    context = named;
  }
  return asWork(makeKernelCall({function, shape, request->kernelParams, request->extra}, context));
}

Result<Work> copyWork(const CUDA_MEMCPY3D* request) {
  HEDDLE_NEED(request);
  return asWork(makeTransfer(*request));
}

Result<Work> memsetWork(const CUDA_MEMSET_NODE_PARAMS* request) {
  HEDDLE_NEED(request);
  return asWork(makeMemset(*request));
}

Result<Work> hostWork(const CUDA_HOST_NODE_PARAMS* request) {
  HEDDLE_NEED(request);
  return asWork(makeHostCall(*request));
}

Result<Work> recordWork(CUevent handle) {
  HEDDLE_LET(event, Event::find(handle));
  return Work{EventRecord{event->share()}};
}

Result<Work> waitWork(CUevent handle) {
  HEDDLE_LET(event, Event::find(handle));
  return Work{EventWait{event->share()}};
}

Result<Work> wordWork(const CUDA_BATCH_MEM_OP_NODE_PARAMS* request) {
  HEDDLE_NEED(request);
  return asWork(makeWordOperations(request->ctx, {request->paramArray, request->count}));
}

Result<Work> childWork(CUgraph handle) {
  HEDDLE_LET(child, Graph::find(handle));
  HEDDLE_LET(copy, child->clone());
  return Work{ChildGraph{}, {copy}};
}

Result<Work> allocationWork(CUDA_MEM_ALLOC_NODE_PARAMS* request, const Graph& graph,
                            std::span<const CUgraphNode> after) {
  HEDDLE_NEED(request);
  HEDDLE_LET(allocation, planAllocation(*request, graph, after));
  request->dptr = allocation.request.dptr;
  return Work{allocation};
}

Result<Work> freeWork(CUdeviceptr address) {
  std::shared_ptr<GraphMemory> block = GraphMemory::at(address);
  if (!block) return invalidValue("a graph can only free what a graph has allocated");
  return Work{GraphFree{std::move(block)}};
}

Result<Work> anyWork(CUgraphNodeParams* request, const Graph* graph, std::span<const CUgraphNode> after) {
  HEDDLE_NEED(request);
  switch (request->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return workOfHead(kernelWork, request->kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return copyWork(&request->memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return workOfHead(memsetWork, request->memset);
    case CU_GRAPH_NODE_TYPE_HOST:
      return workOfHead(hostWork, request->host);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      if (request->graph.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE && graph != nullptr) {
        return movedChildWork(request->graph.graph, graph);
      }
      return childWork(request->graph.graph);
    case CU_GRAPH_NODE_TYPE_EMPTY:
      return Work{};
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return waitWork(request->eventWait.event);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return recordWork(request->eventRecord.event);
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      return workOfHead(wordWork, request->memOp);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
      if (graph == nullptr) return invalidValue("the parameters of memory and conditional nodes cannot change");
      return newNodeWork(*request, *graph, after);
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
      return notSupported("a node for an external semaphore");
  }
  return invalidValue("there is no such type of node");
}

}  // namespace heddle::driver
