/* C++ forms of the calls that take a kernel, and the search for a good block size. */
#ifndef HEDDLE_RUNTIME_KERNEL_OVERLOADS_H
#define HEDDLE_RUNTIME_KERNEL_OVERLOADS_H

#include "../../cuda_runtime_api.h"

extern "C++" {
#ifndef __CUDACC_RTC__
#include <utility>
#endif

HEDDLE_WRAPPER cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned int flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}

template <class T>
HEDDLE_WRAPPER cudaError_t cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes = 0,
                                            cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void*)kernel, grid, block, arguments, sharedBytes, stream);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                                                       size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, sharedBytes, stream);
}

#if __cplusplus >= 201103L
template <class... Parameters>
HEDDLE_WRAPPER cudaError_t __heddleLaunchWith(const cudaLaunchConfig_t* config, const void* kernel,
                                              Parameters... values) {
  void* addresses[] = {(void*)__builtin_addressof(values)..., nullptr};
  return ::cudaLaunchKernelExC(config, kernel, addresses);
}
/* The arguments are converted to the kernel's parameter types, as in a call. */
template <class... Parameters, class... Arguments>
HEDDLE_WRAPPER cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                                              Arguments&&... arguments) {
  return ::__heddleLaunchWith<Parameters...>(config, (const void*)kernel, static_cast<Arguments&&>(arguments)...);
}
template <class... Arguments>
HEDDLE_WRAPPER cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, cudaKernel_t kernel,
                                              Arguments&&... arguments) {
  return ::__heddleLaunchWith<Arguments&...>(config, kernel, arguments...);
}
#endif

template <class T>
HEDDLE_WRAPPER cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void*)kernel);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaFuncSetCacheConfig(T* kernel, cudaFuncCache config) {
  return ::cudaFuncSetCacheConfig((const void*)kernel, config);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaFuncSetSharedMemConfig(T* kernel, cudaSharedMemConfig config) {
  return ::cudaFuncSetSharedMemConfig((const void*)kernel, config);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaFuncGetName(const char** name, T* kernel) {
  return ::cudaFuncGetName(name, (const void*)kernel);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaGetKernel(cudaKernel_t* handle, T* kernel) {
  return ::cudaGetKernel(handle, (const void*)kernel);
}

template <class T>
HEDDLE_WRAPPER cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int threads,
                                                                         size_t sharedBytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads, sharedBytes);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, T kernel, int threads,
                                                                                  size_t sharedBytes,
                                                                                  unsigned int flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel, threads, sharedBytes,
                                                                  flags);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, T* kernel, int blocks,
                                                                     int threads) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(sharedBytes, (const void*)kernel, blocks, threads);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaOccupancyMaxPotentialClusterSize(int* clusterSize, T* kernel,
                                                                const cudaLaunchConfig_t* config) {
  return ::cudaOccupancyMaxPotentialClusterSize(clusterSize, (const void*)kernel, config);
}
template <class T>
HEDDLE_WRAPPER cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, T* kernel, const cudaLaunchConfig_t* config) {
  return ::cudaOccupancyMaxActiveClusters(clusters, (const void*)kernel, config);
}

/* Finds the block size that keeps the most threads resident (the largest, if several do), and the grid that fills
   the device with such blocks. A limit of 0 is no limit. */
template <class SharedBytesOf, class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* gridSize, int* blockSize, T kernel,
                                                                           SharedBytesOf sharedBytesOf, int limit = 0,
                                                                           unsigned int flags = 0) {
  if (!gridSize || !blockSize || !(const void*)kernel || limit < 0) return cudaErrorInvalidValue;
  int device = 0, multiprocessors = 0;
  cudaFuncAttributes attributes;
  cudaError_t error = ::cudaGetDevice(&device);
  if (error == cudaSuccess) error = ::cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  if (error == cudaSuccess) error = ::cudaFuncGetAttributes(&attributes, (const void*)kernel);
  if (error != cudaSuccess) return error;
  if (limit == 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;

  int bestThreads = 0, bestBlocks = 0;
  /* The limit itself, and then each whole number of warps below it. */
  for (int threads = limit; threads > 0; threads = (threads - 1) / 32 * 32) {
    int blocks = 0;
    error = ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, (const void*)kernel, threads,
                                                                     sharedBytesOf(threads), flags);
    if (error != cudaSuccess) return error;
    if (blocks * threads > bestBlocks * bestThreads) {
      bestThreads = threads;
      bestBlocks = blocks;
    }
  }
  *gridSize = bestBlocks * multiprocessors;
  *blockSize = bestThreads;
  return cudaSuccess;
}

struct __HeddleFixedBytes {
  size_t bytes;
  size_t operator()(int) const { return bytes; }
};

template <class SharedBytesOf, class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* gridSize, int* blockSize, T kernel,
                                                                  SharedBytesOf sharedBytesOf, int limit = 0) {
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(gridSize, blockSize, kernel, sharedBytesOf, limit);
}
template <class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int* gridSize, int* blockSize, T kernel,
                                                               size_t sharedBytes = 0, int limit = 0,
                                                               unsigned int flags = 0) {
  const __HeddleFixedBytes fixed = {sharedBytes};
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(gridSize, blockSize, kernel, fixed, limit, flags);
}
template <class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, T kernel, size_t sharedBytes = 0,
                                                      int limit = 0) {
  return ::cudaOccupancyMaxPotentialBlockSizeWithFlags(gridSize, blockSize, kernel, sharedBytes, limit);
}
}

#endif
