/* Spellings that CUDA 13 dropped, and that books and courses still print. */
#ifndef HEDDLE_RUNTIME_LEGACY_API_H
#define HEDDLE_RUNTIME_LEGACY_API_H

#include "graph_api.h"
#include "memory_api.h"

HEDDLE_BEGIN_API

/* The same as cudaDeviceSynchronize and its kin; cudaThreadExit is cudaDeviceReset. */
cudaError_t cudaThreadSynchronize(void);
cudaError_t cudaThreadExit(void);
cudaError_t cudaThreadSetLimit(enum cudaLimit limit, size_t value);
cudaError_t cudaThreadGetLimit(size_t* value, enum cudaLimit limit);
cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache config);
cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache* config);

HEDDLE_END_API

/* CUDA 12's names for the forms that now have the plain name. */
#define cudaGetDeviceProperties_v2 cudaGetDeviceProperties
#define cudaMemAdvise_v2 cudaMemAdvise
#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync
#define cudaGraphAddDependencies_v2 cudaGraphAddDependencies
#define cudaGraphRemoveDependencies_v2 cudaGraphRemoveDependencies
#define cudaGraphGetEdges_v2 cudaGraphGetEdges
#define cudaGraphNodeGetDependencies_v2 cudaGraphNodeGetDependencies
#define cudaGraphNodeGetDependentNodes_v2 cudaGraphNodeGetDependentNodes
#define cudaGraphAddNode_v2 cudaGraphAddNode
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo_v3 cudaStreamGetCaptureInfo
#define cudaStreamUpdateCaptureDependencies_v2 cudaStreamUpdateCaptureDependencies

#if defined(__cplusplus) && !defined(HEDDLE_BUILDING_RUNTIME)
/* A wrapper leaves no frame and no line behind, so that reports name the line that calls it. */
#ifdef __clang__
#define HEDDLE_WRAPPER inline __attribute__((always_inline, nodebug))
#else
#define HEDDLE_WRAPPER inline __attribute__((always_inline, artificial))
#endif

/* Programs include this header inside extern "C", too. */
extern "C++" {

/* A device number where a cudaMemLocation now stands. */
HEDDLE_WRAPPER cudaMemLocation __heddleLocationOf(int device) {
  const cudaMemLocation location = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                                    device == cudaCpuDeviceId ? 0 : device};
  return location;
}
HEDDLE_WRAPPER cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                                cudaStream_t stream = 0) {
  return cudaMemPrefetchAsync(pointer, bytes, __heddleLocationOf(device), 0, stream);
}
HEDDLE_WRAPPER cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise(pointer, bytes, advice, __heddleLocationOf(device));
}

/* Graphs without data on their edges. */
HEDDLE_WRAPPER cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                    const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, 0, count);
}
HEDDLE_WRAPPER cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                       const cudaGraphNode_t* to, size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, 0, count);
}
HEDDLE_WRAPPER cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                             size_t* count) {
  return cudaGraphGetEdges(graph, from, to, 0, count);
}
HEDDLE_WRAPPER cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count) {
  return cudaGraphNodeGetDependencies(node, nodes, 0, count);
}
HEDDLE_WRAPPER cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count) {
  return cudaGraphNodeGetDependentNodes(node, nodes, 0, count);
}
HEDDLE_WRAPPER cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                            const cudaGraphNode_t* dependencies, size_t count,
                                            cudaGraphNodeParams* params) {
  return cudaGraphAddNode(node, graph, dependencies, 0, count, params);
}

/* These two are templates so that a call that fits both forms, by a literal 0, takes the new one. */
template <class Count>
HEDDLE_WRAPPER cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                                    unsigned long long* id, cudaGraph_t* graph,
                                                    const cudaGraphNode_t** dependencies, Count* count) {
  return cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, 0, count);
}
template <class Node>
HEDDLE_WRAPPER cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, Node* dependencies, size_t count,
                                                               unsigned int flags = 0) {
  return cudaStreamUpdateCaptureDependencies(stream, dependencies, static_cast<const cudaGraphEdgeData*>(0), count,
                                             flags);
}

/* Failures reported through separate arguments. The log is left empty. */
HEDDLE_WRAPPER cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                                cudaGraphNode_t* errorNode, char* log, size_t logBytes) {
  if (errorNode) *errorNode = 0;
  if (log && logBytes > 0) log[0] = '\0';
  return cudaGraphInstantiate(executable, graph, 0);
}
HEDDLE_WRAPPER cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                               cudaGraphNode_t* errorNode, cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, 0, 0};
  const cudaError_t error = cudaGraphExecUpdate(executable, graph, &info);
  if (errorNode) *errorNode = info.errorNode;
  if (result) *result = info.result;
  return error;
}
}
#endif

#endif
