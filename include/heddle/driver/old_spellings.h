/* The argument lists of CUDA 11 and 12 that CUDA 13 changed, as C++ overloads. Part of <cuda.h>. */
#pragma once

#ifdef __cplusplus
extern "C++" {

inline CUresult cuCtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate(context, NULL, flags, device);
}

inline CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags) {
  return cuGetProcAddress(name, function, version, flags, NULL);
}

inline CUmemLocation __heddle_location_of(CUdevice device) {
  const CUmemLocation location = {device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE,
                                  device == CU_DEVICE_CPU ? 0 : device};
  return location;
}

inline CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device) {
  return cuMemAdvise(address, bytes, advice, __heddle_location_of(device));
}

inline CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
  return cuMemPrefetchAsync(address, bytes, __heddle_location_of(device), 0, stream);
}

inline CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                                       const CUgraphNode** last, size_t* count) {
  return cuStreamGetCaptureInfo(stream, status, id, graph, last, NULL, count);
}

inline CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* nodes, size_t count, unsigned flags) {
  return cuStreamUpdateCaptureDependencies(stream, nodes, NULL, count, flags);
}

inline CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                               CUgraphNodeParams* parameters) {
  return cuGraphAddNode(node, graph, after, NULL, count, parameters);
}

inline CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, size_t count) {
  return cuGraphAddDependencies(graph, from, to, NULL, count);
}

inline CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, size_t count) {
  return cuGraphRemoveDependencies(graph, from, to, NULL, count);
}

inline CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  return cuGraphGetEdges(graph, from, to, NULL, count);
}

inline CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependencies(node, nodes, NULL, count);
}

inline CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependentNodes(node, nodes, NULL, count);
}

inline CUresult cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, CUgraphNode* culprit, char* log,
                                   size_t logBytes) {
  if (culprit) *culprit = NULL;
  if (log && logBytes) *log = '\0';
  return cuGraphInstantiate(executable, graph, 0);
}
}
#endif
