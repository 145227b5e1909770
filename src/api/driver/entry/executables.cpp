// Executable graphs: making, launching and changing them.
#include "api/driver/entry/enter_graphs.h"
#include "api/driver/graph/capture.h"
#include "api/driver/graph/executable.h"
#include "api/driver/graph/work.h"

namespace heddle::driver {
namespace {

Status instantiate(Context& context, CUgraphExec* executable, CUgraph handle, CUDA_GRAPH_INSTANTIATE_PARAMS& request) {
  HEDDLE_NEED(executable);
  HEDDLE_TRY(checkUnsafeCall());
  const GraphLock lock;
  HEDDLE_LET(graph, Graph::find(handle));
  return handOut(executable, Executable::instantiate(context, *graph, request));
}

Status changeStep(Executable& executable, CUgraphNode node, const Result<Work>& work) {
  HEDDLE_TRY(work);
  return executable.replace(node, *work);
}

}  // namespace

extern "C" {

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  return enter([&](Context& context) -> Status {
    if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD) != 0)
      return invalidValue("an upload needs cuGraphInstantiateWithParams");
    CUDA_GRAPH_INSTANTIATE_PARAMS request{.flags = flags};
    return instantiate(context, executable, graph, request);
  });
}

CUresult cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS* request) {
  return enter([&](Context& context) -> Status {
    HEDDLE_NEED(request);
    return instantiate(context, executable, graph, *request);
  });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return enter([&]() -> Status {
    HEDDLE_TRY(checkUnsafeCall());
    return Executable::destroy(executable);
  });
}

CUresult cuGraphLaunch(CUgraphExec executableHandle, CUstream handle) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_LET(executable, Executable::find(executableHandle));
    return executable->launch(stream);
  });
}

CUresult cuGraphUpload(CUgraphExec executable, CUstream handle) {
  return enter(handle, [&](Stream& stream) -> Status {
    HEDDLE_TRY(Executable::find(executable));
    return stream.checkDirect();
  });
}

CUresult cuGraphExecGetFlags(CUgraphExec handle, cuuint64_t* flags) {
  return enterGraphs<Executable>(handle, [&](Executable& executable) { return answer(flags, executable.flags()); });
}

CUresult cuGraphExecUpdate_v2(CUgraphExec handle, CUgraph graphHandle, CUgraphExecUpdateResultInfo* info) {
  return enterGraphs<Executable>(handle, [&](Executable& executable) -> Status {
    HEDDLE_NEED(info);
    HEDDLE_LET(graph, Graph::find(graphHandle));
    return executable.update(*graph, *info);
  });
}

CUresult cuGraphNodeGetEnabled(CUgraphExec handle, CUgraphNode node, unsigned* isEnabled) {
  return enterGraphs<Executable>(handle,
                                 [&](Executable& executable) { return answer(isEnabled, executable.isEnabled(node)); });
}

CUresult cuGraphNodeSetEnabled(CUgraphExec handle, CUgraphNode node, unsigned isEnabled) {
  return enterGraphs<Executable>(handle,
                                 [&](Executable& executable) { return executable.setEnabled(node, isEnabled != 0); });
}

CUresult cuGraphExecNodeSetParams(CUgraphExec handle, CUgraphNode node, CUgraphNodeParams* request) {
  return enterGraphs<Executable>(
      handle, [&](Executable& executable) { return changeStep(executable, node, anyWork(request, nullptr)); });
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec handle, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS* request) {
  return enterGraphs<Executable>(
      handle, [&](Executable& executable) { return changeStep(executable, node, kernelWork(request)); });
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec handle, CUgraphNode node, const CUDA_MEMCPY3D* request, CUcontext) {
  return enterGraphs<Executable>(
      handle, [&](Executable& executable) { return changeStep(executable, node, copyWork(request)); });
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec handle, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* request,
                                        CUcontext) {
  return enterGraphs<Executable>(
      handle, [&](Executable& executable) { return changeStep(executable, node, memsetWork(request)); });
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec handle, CUgraphNode node, const CUDA_HOST_NODE_PARAMS* request) {
  return enterGraphs<Executable>(
      handle, [&](Executable& executable) { return changeStep(executable, node, hostWork(request)); });
}

CUresult cuGraphExecBatchMemOpNodeSetParams(CUgraphExec handle, CUgraphNode node,
                                            const CUDA_BATCH_MEM_OP_NODE_PARAMS* request) {
  return enterGraphs<Executable>(
      handle, [&](Executable& executable) { return changeStep(executable, node, wordWork(request)); });
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec handle, CUgraphNode node, CUevent event) {
  return enterGraphs<Executable>(
      handle, [&](Executable& executable) { return changeStep(executable, node, recordWork(event)); });
}

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec handle, CUgraphNode node, CUevent event) {
  return enterGraphs<Executable>(handle,
                                 [&](Executable& executable) { return changeStep(executable, node, waitWork(event)); });
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec handle, CUgraphNode node, CUgraph child) {
  return enterGraphs<Executable>(
      handle, [&](Executable& executable) { return changeStep(executable, node, childWork(child)); });
}

}  // extern "C"
}  // namespace heddle::driver
