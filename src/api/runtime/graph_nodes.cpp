// The nodes of graphs whose parameters differ from the driver's: they name a kernel by its address, or imply a context.
#include "api/runtime/api.h"
#include "api/runtime/copy_plan.h"
#include "api/runtime/registry.h"

namespace heddle::runtime {
namespace {

/// Null only if the driver fails, and then so does the call that is given it.
CUcontext currentContext() {
  CUcontext context = nullptr;
  DRIVER(cuCtxGetCurrent)(&context);
  return context;
}

template <class Params, class DriverParams>
cudaError_t driverKernelNode(const Params* params, DriverParams& converted) {
  if (params == nullptr) return cudaErrorInvalidValue;
  const auto& [kernel, grid, block, sharedBytes, arguments, extra] = *params;
  converted = {nullptr, grid.x, grid.y, grid.z, block.x, block.y, block.z, sharedBytes, arguments, extra};
  return findFunction(kernel, converted.func);
}

cudaError_t driverNode(const cudaGraphNodeParams* params, CUgraphNodeParams& converted) {
  if (params == nullptr) return cudaErrorInvalidValue;
  converted = convert<CUgraphNodeParams>(*params);
  switch (params->type) {
    case cudaGraphNodeTypeKernel:
      return driverKernelNode(&params->kernel, converted.kernel);
    case cudaGraphNodeTypeMemcpy:
      converted.memcpy = {.flags = params->memcpy.flags, .copyCtx = currentContext()};
      return planCopy(&params->memcpy.copyParams, converted.memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
      converted.memset.ctx = currentContext();
      return cudaSuccess;
    case cudaGraphNodeTypeConditional:
      converted.conditional.ctx = currentContext();
      return cudaSuccess;
    default:
      return cudaSuccess;
  }
}

cudaMemcpy3DParms linearCopy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return {.srcPtr = {const_cast<void*>(from), bytes, bytes, 1},
          .dstPtr = {to, bytes, bytes, 1},
          .extent = {bytes, 1, 1},
          .kind = kind};
}

}  // namespace

cudaError_t api::cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                  const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* params) {
  CUgraphNodeParams converted;
  HEDDLE_TRY(driverNode(params, converted));
  HEDDLE_TRY(DRIVER(cuGraphAddNode_v2)(node, graph, dependencies, edges, count, &converted));
  if (params->type == cudaGraphNodeTypeMemAlloc) params->alloc.dptr = convert<void*>(converted.alloc.dptr);
  if (params->type == cudaGraphNodeTypeConditional) params->conditional.phGraph_out = converted.conditional.phGraph_out;
  return cudaSuccess;
}

cudaError_t api::cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* params) {
  CUgraphNodeParams converted;
  HEDDLE_TRY(driverNode(params, converted));
  return DRIVER(cuGraphNodeSetParams)(node, &converted);
}

cudaError_t api::cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                            cudaGraphNodeParams* params) {
  CUgraphNodeParams converted;
  HEDDLE_TRY(driverNode(params, converted));
  return DRIVER(cuGraphExecNodeSetParams)(executable, node, &converted);
}

cudaError_t api::cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                                  unsigned defaultValue, unsigned flags) {
  return DRIVER(cuGraphConditionalHandleCreate)(handle, graph, currentContext(), defaultValue, flags);
}

cudaError_t api::cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                        size_t count, const cudaKernelNodeParams* params) {
  CUDA_KERNEL_NODE_PARAMS converted;
  HEDDLE_TRY(driverKernelNode(params, converted));
  return DRIVER(cuGraphAddKernelNode_v2)(node, graph, dependencies, count, &converted);
}

cudaError_t api::cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* params) {
  CUDA_KERNEL_NODE_PARAMS converted;
  HEDDLE_TRY(driverKernelNode(params, converted));
  return DRIVER(cuGraphKernelNodeSetParams_v2)(node, &converted);
}

cudaError_t api::cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                  const cudaKernelNodeParams* params) {
  CUDA_KERNEL_NODE_PARAMS converted;
  HEDDLE_TRY(driverKernelNode(params, converted));
  return DRIVER(cuGraphExecKernelNodeSetParams_v2)(executable, node, &converted);
}

cudaError_t api::cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* params) {
  if (params == nullptr) return cudaErrorInvalidValue;
  CUDA_KERNEL_NODE_PARAMS found = {};
  HEDDLE_TRY(DRIVER(cuGraphKernelNodeGetParams_v2)(node, &found));
  const void* kernel = addressOfKernel(found.kern, found.func);
  if (kernel == nullptr) kernel = found.kern;
  if (kernel == nullptr)
    return cudaErrorInvalidDeviceFunction;  // A function of a module, which the runtime cannot name.
  *params = {const_cast<void*>(kernel),
             {found.gridDimX, found.gridDimY, found.gridDimZ},
             {found.blockDimX, found.blockDimY, found.blockDimZ},
             found.sharedMemBytes,
             found.kernelParams,
             found.extra};
  return cudaSuccess;
}

cudaError_t api::cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                        size_t count, const cudaMemsetParams* params) {
  return DRIVER(cuGraphAddMemsetNode)(node, graph, dependencies, count, params, currentContext());
}

cudaError_t api::cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                  const cudaMemsetParams* params) {
  return DRIVER(cuGraphExecMemsetNodeSetParams)(executable, node, params, currentContext());
}

cudaError_t api::cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* params) {
  if (params == nullptr) return cudaErrorInvalidValue;
  CUDA_MEMCPY3D plan;
  HEDDLE_TRY(DRIVER(cuGraphMemcpyNodeGetParams)(node, &plan));
  return describeCopy(plan, *params);
}

cudaError_t api::cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                        size_t count, const cudaMemcpy3DParms* params) {
  CUDA_MEMCPY3D plan;
  HEDDLE_TRY(planCopy(params, plan));
  return DRIVER(cuGraphAddMemcpyNode)(node, graph, dependencies, count, &plan, currentContext());
}

cudaError_t api::cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                          size_t count, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  const cudaMemcpy3DParms params = linearCopy(to, from, bytes, kind);
  return api::cudaGraphAddMemcpyNode(node, graph, dependencies, count, &params);
}

cudaError_t api::cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                const cudaGraphNode_t* dependencies, size_t count, const void* symbol,
                                                const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  void* to = nullptr;
  HEDDLE_TRY(symbolAsTarget(symbol, offset, bytes, kind, to));
  return api::cudaGraphAddMemcpyNode1D(node, graph, dependencies, count, to, from, bytes, kind);
}

cudaError_t api::cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                  const cudaGraphNode_t* dependencies, size_t count, void* to,
                                                  const void* symbol, size_t bytes, size_t offset,
                                                  cudaMemcpyKind kind) {
  void* from = nullptr;
  HEDDLE_TRY(symbolAsSource(symbol, offset, bytes, kind, from));
  return api::cudaGraphAddMemcpyNode1D(node, graph, dependencies, count, to, from, bytes, kind);
}

cudaError_t api::cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* params) {
  CUDA_MEMCPY3D plan;
  HEDDLE_TRY(planCopy(params, plan));
  return DRIVER(cuGraphMemcpyNodeSetParams)(node, &plan);
}

cudaError_t api::cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from, size_t bytes,
                                                cudaMemcpyKind kind) {
  const cudaMemcpy3DParms params = linearCopy(to, from, bytes, kind);
  return api::cudaGraphMemcpyNodeSetParams(node, &params);
}

cudaError_t api::cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol, const void* from,
                                                      size_t bytes, size_t offset, cudaMemcpyKind kind) {
  void* to = nullptr;
  HEDDLE_TRY(symbolAsTarget(symbol, offset, bytes, kind, to));
  return api::cudaGraphMemcpyNodeSetParams1D(node, to, from, bytes, kind);
}

cudaError_t api::cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const void* symbol,
                                                        size_t bytes, size_t offset, cudaMemcpyKind kind) {
  void* from = nullptr;
  HEDDLE_TRY(symbolAsSource(symbol, offset, bytes, kind, from));
  return api::cudaGraphMemcpyNodeSetParams1D(node, to, from, bytes, kind);
}

cudaError_t api::cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                  const cudaMemcpy3DParms* params) {
  CUDA_MEMCPY3D plan;
  HEDDLE_TRY(planCopy(params, plan));
  return DRIVER(cuGraphExecMemcpyNodeSetParams)(executable, node, &plan, currentContext());
}

cudaError_t api::cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                                    const void* from, size_t bytes, cudaMemcpyKind kind) {
  const cudaMemcpy3DParms params = linearCopy(to, from, bytes, kind);
  return api::cudaGraphExecMemcpyNodeSetParams(executable, node, &params);
}

cudaError_t api::cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                          const void* symbol, const void* from, size_t bytes,
                                                          size_t offset, cudaMemcpyKind kind) {
  void* to = nullptr;
  HEDDLE_TRY(symbolAsTarget(symbol, offset, bytes, kind, to));
  return api::cudaGraphExecMemcpyNodeSetParams1D(executable, node, to, from, bytes, kind);
}

cudaError_t api::cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                                            const void* symbol, size_t bytes, size_t offset,
                                                            cudaMemcpyKind kind) {
  void* from = nullptr;
  HEDDLE_TRY(symbolAsSource(symbol, offset, bytes, kind, from));
  return api::cudaGraphExecMemcpyNodeSetParams1D(executable, node, to, from, bytes, kind);
}

}  // namespace heddle::runtime
