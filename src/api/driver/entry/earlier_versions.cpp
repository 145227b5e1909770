// Each of these restates its arguments for the newest version.
#include "api/driver/entry/earlier_versions.h"

#include <cstdio>
#include <cstring>

#include "api/driver/core/errors.h"
#include "api/driver/core/host_thread.h"

namespace heddle::driver {
namespace {

CUmemLocation locationOf(CUdevice device) {
  if (device == CU_DEVICE_CPU) return {CU_MEM_LOCATION_TYPE_HOST, 0};
  return {CU_MEM_LOCATION_TYPE_DEVICE, device};
}

class Widened {
 public:
  explicit Widened(const CUDA_KERNEL_NODE_PARAMS_v1* narrow) : isNull_(narrow == nullptr) {
    if (!isNull_) std::memcpy(&wide_, narrow, sizeof *narrow);
  }
  const CUDA_KERNEL_NODE_PARAMS* get() const { return isNull_ ? nullptr : &wide_; }

 private:
  bool isNull_;
  CUDA_KERNEL_NODE_PARAMS wide_{};
};

}  // namespace

extern "C" {

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags) {
  CUdriverProcAddressQueryResult outcome{};
  const CUresult result = cuGetProcAddress_v2(name, function, version, flags, &outcome);
  return result == CUDA_SUCCESS && outcome != CU_GET_PROC_ADDRESS_SUCCESS ? CUDA_ERROR_NOT_FOUND : result;
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate_v4(context, nullptr, flags, device);
}

CUresult cuCtxCreate_v3(CUcontext* context, CUexecAffinityParam* affinities, int count, unsigned flags,
                        CUdevice device) {
  CUctxCreateParams parameters{affinities, count, nullptr};
  return cuCtxCreate_v4(context, &parameters, flags, device);
}

CUresult cuMemAdvise(CUdeviceptr start, size_t bytes, CUmem_advise advice, CUdevice device) {
  return cuMemAdvise_v2(start, bytes, advice, locationOf(device));
}

CUresult cuMemPrefetchAsync(CUdeviceptr start, size_t bytes, CUdevice device, CUstream stream) {
  return cuMemPrefetchAsync_v2(start, bytes, locationOf(device), 0, stream);
}

CUresult cuMemcpyBatchAsync(CUdeviceptr* to, CUdeviceptr* from, size_t* sizes, size_t count,
                            CUmemcpyAttributes* attributes, size_t* firsts, size_t attributeCount, size_t* culprit,
                            CUstream stream) {
  offer(culprit, SIZE_MAX);
  return cuMemcpyBatchAsync_v2(to, from, sizes, count, attributes, firsts, attributeCount, stream);
}

CUresult cuMemcpy3DBatchAsync(size_t count, CUDA_MEMCPY3D_BATCH_OP* operations, size_t* culprit,
                              unsigned long long flags, CUstream stream) {
  offer(culprit, SIZE_MAX);
  return cuMemcpy3DBatchAsync_v2(count, operations, flags, stream);
}

CUresult cuStreamBeginCapture(CUstream stream) {
  return cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id) {
  return cuStreamGetCaptureInfo_v3(stream, status, id, nullptr, nullptr, nullptr, nullptr);
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                                   const CUgraphNode** nodes, size_t* count) {
  return cuStreamGetCaptureInfo_v3(stream, status, id, graph, nodes, nullptr, count);
}

CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* nodes, size_t count, unsigned flags) {
  return cuStreamUpdateCaptureDependencies_v2(stream, nodes, nullptr, count, flags);
}

CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                        CUgraphNodeParams* request) {
  return cuGraphAddNode_v2(node, graph, after, nullptr, count, request);
}

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, size_t count) {
  return cuGraphAddDependencies_v2(graph, from, to, nullptr, count);
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, size_t count) {
  return cuGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  return cuGraphGetEdges_v2(graph, from, to, nullptr, count);
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS_v1* request) {
  return cuGraphAddKernelNode_v2(node, graph, after, count, Widened(request).get());
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1* request) {
  return cuGraphKernelNodeSetParams_v2(node, Widened(request).get());
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS_v1* request) {
  return cuGraphExecKernelNodeSetParams_v2(executable, node, Widened(request).get());
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1* request) {
  CUDA_KERNEL_NODE_PARAMS wide{};
  const CUresult result = cuGraphKernelNodeGetParams_v2(node, request != nullptr ? &wide : nullptr);
  if (result == CUDA_SUCCESS && request != nullptr) std::memcpy(request, &wide, sizeof *request);
  return result;
}

CUresult cuGraphInstantiate_v2(CUgraphExec* executable, CUgraph graph, CUgraphNode* culprit, char* log,
                               size_t logBytes) {
  CUDA_GRAPH_INSTANTIATE_PARAMS request{};
  const CUresult result = cuGraphInstantiateWithParams(executable, graph, &request);
  offer(culprit, request.hErrNode_out);
  if (log != nullptr)
    std::snprintf(log, logBytes, "%s", result == CUDA_SUCCESS ? "" : HostThread::current().lastError.c_str());
  return result;
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphNode* culprit,
                           CUgraphExecUpdateResult* outcome) {
  CUgraphExecUpdateResultInfo info{CU_GRAPH_EXEC_UPDATE_ERROR};
  const CUresult result = cuGraphExecUpdate_v2(executable, graph, &info);
  offer(culprit, info.errorNode);
  offer(outcome, info.result);
  return result;
}

}  // extern "C"
}  // namespace heddle::driver
