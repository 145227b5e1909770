/* C++ forms of the memory calls: typed pointers, and variables in place of their addresses. */
#ifndef HEDDLE_RUNTIME_MEMORY_OVERLOADS_H
#define HEDDLE_RUNTIME_MEMORY_OVERLOADS_H

#include "../../cuda_runtime_api.h"

extern "C++" {

/* The casts are C's because T may be const or volatile. */
template <class T>
HEDDLE_WRAPPER cudaError_t cudaMalloc(T** pointer, size_t bytes) {
  return ::cudaMalloc((void**)pointer, bytes);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaMallocManaged(T** pointer, size_t bytes, unsigned int flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void**)pointer, bytes, flags);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return ::cudaMallocPitch((void**)pointer, pitch, width, height);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaHostAlloc(T** pointer, size_t bytes, unsigned int flags) {
  return ::cudaHostAlloc((void**)pointer, bytes, flags);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaMallocHost(T** pointer, size_t bytes, unsigned int flags = 0) {
  return flags == 0 ? ::cudaMallocHost((void**)pointer, bytes) : ::cudaHostAlloc((void**)pointer, bytes, flags);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaHostGetDevicePointer(T** device, void* host, unsigned int flags) {
  return ::cudaHostGetDevicePointer((void**)device, host, flags);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t stream) {
  return ::cudaMallocAsync((void**)pointer, bytes, stream);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaMallocFromPoolAsync(T** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, T* pointer, size_t bytes = 0,
                                                    unsigned int flags = cudaMemAttachSingle) {
  return ::cudaStreamAttachMemAsync(stream, (void*)pointer, bytes, flags);
}

/* A variable is known to the runtime by the address of its host copy. */
#define HEDDLE_SYMBOL(symbol) ((const void*)__builtin_addressof(symbol))

template <class T>
HEDDLE_WRAPPER cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                                              cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol(HEDDLE_SYMBOL(symbol), from, bytes, offset, kind);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                                cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(to, HEDDLE_SYMBOL(symbol), bytes, offset, kind);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                                                   cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                                   cudaStream_t stream = 0) {
  return ::cudaMemcpyToSymbolAsync(HEDDLE_SYMBOL(symbol), from, bytes, offset, kind, stream);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                                     cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                                     cudaStream_t stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(to, HEDDLE_SYMBOL(symbol), bytes, offset, kind, stream);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaGetSymbolAddress(void** pointer, const T& symbol) {
  return ::cudaGetSymbolAddress(pointer, HEDDLE_SYMBOL(symbol));
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol) {
  return ::cudaGetSymbolSize(bytes, HEDDLE_SYMBOL(symbol));
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                          const cudaGraphNode_t* dependencies, size_t count,
                                                          const T& symbol, const void* from, size_t bytes,
                                                          size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphAddMemcpyNodeToSymbol(node, graph, dependencies, count, HEDDLE_SYMBOL(symbol), from, bytes, offset,
                                          kind);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                            const cudaGraphNode_t* dependencies, size_t count, void* to,
                                                            const T& symbol, size_t bytes, size_t offset,
                                                            cudaMemcpyKind kind) {
  return ::cudaGraphAddMemcpyNodeFromSymbol(node, graph, dependencies, count, to, HEDDLE_SYMBOL(symbol), bytes, offset,
                                            kind);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const T& symbol, const void* from,
                                                                size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphMemcpyNodeSetParamsToSymbol(node, HEDDLE_SYMBOL(symbol), from, bytes, offset, kind);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const T& symbol,
                                                                  size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphMemcpyNodeSetParamsFromSymbol(node, to, HEDDLE_SYMBOL(symbol), bytes, offset, kind);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                                    const T& symbol, const void* from, size_t bytes,
                                                                    size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, node, HEDDLE_SYMBOL(symbol), from, bytes, offset, kind);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                                      void* to, const T& symbol, size_t bytes,
                                                                      size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, node, to, HEDDLE_SYMBOL(symbol), bytes, offset, kind);
}

#undef HEDDLE_SYMBOL

template <class T>
void __heddleDelete(void* object) {
  delete static_cast<T*>(object);
}

/* Hands an object made with new to the graphs, which delete it with its last reference. */
template <class T>
HEDDLE_WRAPPER cudaError_t cudaUserObjectCreate(cudaUserObject_t* handle, T* object, unsigned int references,
                                                unsigned int flags) {
  return ::cudaUserObjectCreate(handle, object, __heddleDelete<T>, references, flags);
}
}

#endif
