/* Occupancy from a device's properties and a kernel's attributes, with no call of the driver. For C and C++. */
#ifndef __CUDA_OCCUPANCY_H__
#define __CUDA_OCCUPANCY_H__

#include <limits.h>
#include <stddef.h>

typedef enum { CUDA_OCC_SUCCESS, CUDA_OCC_ERROR_INVALID_INPUT, CUDA_OCC_ERROR_UNKNOWN_DEVICE } cudaOccError;
typedef enum { PARTITIONED_GC_OFF, PARTITIONED_GC_ON, PARTITIONED_GC_ON_STRICT } cudaOccPartitionedGCConfig;
typedef enum { FUNC_SHMEM_LIMIT_DEFAULT, FUNC_SHMEM_LIMIT_OPTIN } cudaOccFuncShmemConfig;
typedef enum { CACHE_PREFER_NONE, CACHE_PREFER_SHARED, CACHE_PREFER_L1, CACHE_PREFER_EQUAL } cudaOccCacheConfig;
typedef enum {
  SHAREDMEM_CARVEOUT_DEFAULT = -1,
  SHAREDMEM_CARVEOUT_MAX_L1 = 0,
  SHAREDMEM_CARVEOUT_HALF = 50,
  SHAREDMEM_CARVEOUT_MAX_SHARED = 100,
} cudaOccCarveoutConfig;
typedef enum {
  OCC_LIMIT_WARPS = 1,
  OCC_LIMIT_REGISTERS = 2,
  OCC_LIMIT_SHARED_MEMORY = 4,
  OCC_LIMIT_BLOCKS = 8,
  OCC_LIMIT_BARRIERS = 16,
} cudaOccLimitingFactor;

typedef struct cudaOccDeviceProp {
  int computeMajor, computeMinor, maxThreadsPerBlock, maxThreadsPerMultiprocessor, regsPerBlock, regsPerMultiprocessor,
      warpSize;
  size_t sharedMemPerBlock, sharedMemPerMultiprocessor;
  int numSms;
  size_t sharedMemPerBlockOptin, reservedSharedMemPerBlock;
#ifdef __cplusplus
  cudaOccDeviceProp() { __builtin_memset(static_cast<void*>(this), 0, sizeof *this); }
  /* From a cudaDeviceProp. */
  template <class Properties>
  cudaOccDeviceProp(const Properties& p)
      : computeMajor(p.major),
        computeMinor(p.minor),
        maxThreadsPerBlock(p.maxThreadsPerBlock),
        maxThreadsPerMultiprocessor(p.maxThreadsPerMultiProcessor),
        regsPerBlock(p.regsPerBlock),
        regsPerMultiprocessor(p.regsPerMultiprocessor),
        warpSize(p.warpSize),
        sharedMemPerBlock(p.sharedMemPerBlock),
        sharedMemPerMultiprocessor(p.sharedMemPerMultiprocessor),
        numSms(p.multiProcessorCount),
        sharedMemPerBlockOptin(p.sharedMemPerBlockOptin),
        reservedSharedMemPerBlock(p.reservedSharedMemPerBlock) {}
#endif
} cudaOccDeviceProp;

typedef struct cudaOccFuncAttributes {
  int maxThreadsPerBlock, numRegs;
  size_t sharedSizeBytes;
  cudaOccPartitionedGCConfig partitionedGCConfig;
  cudaOccFuncShmemConfig shmemLimitConfig;
  size_t maxDynamicSharedSizeBytes;
  int numBlockBarriers;
#ifdef __cplusplus
  cudaOccFuncAttributes() { __builtin_memset(static_cast<void*>(this), 0, sizeof *this); }
  /* From a cudaFuncAttributes. */
  template <class Attributes>
  cudaOccFuncAttributes(const Attributes& a)
      : maxThreadsPerBlock(a.maxThreadsPerBlock),
        numRegs(a.numRegs),
        sharedSizeBytes(a.sharedSizeBytes),
        partitionedGCConfig(PARTITIONED_GC_OFF),
        shmemLimitConfig(FUNC_SHMEM_LIMIT_OPTIN),
        maxDynamicSharedSizeBytes(a.maxDynamicSharedSizeBytes),
        numBlockBarriers(1) {}
#endif
} cudaOccFuncAttributes;

/* Only the default is supported, with which blocks may have all of the shared memory. */
typedef struct cudaOccDeviceState {
  cudaOccCacheConfig cacheConfig;
  int carveoutConfig;
#ifdef __cplusplus
  cudaOccDeviceState() : cacheConfig(CACHE_PREFER_NONE), carveoutConfig(SHAREDMEM_CARVEOUT_DEFAULT) {}
#endif
} cudaOccDeviceState;

typedef struct cudaOccResult {
  int activeBlocksPerMultiprocessor;
  unsigned limitingFactors;
  int blockLimitRegs, blockLimitSharedMem, blockLimitWarps, blockLimitBlocks, blockLimitBarriers;
  int allocatedRegistersPerBlock;
  size_t allocatedSharedMemPerBlock;
  cudaOccPartitionedGCConfig partitionedGCConfig;
} cudaOccResult;

static __inline__ size_t heddleRoundUp(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

static __inline__ int heddleMostResidentBlocks(int major, int minor) {
  if (major < 5 || (major == 7 && minor == 5) || (major == 8 && minor > 0 && minor < 9)) return 16;
  return (major == 8 && minor == 9) || major > 10 ? 24 : 32;
}

static __inline__ cudaOccError cudaOccMaxActiveBlocksPerMultiprocessor(cudaOccResult* result,
                                                                       const cudaOccDeviceProp* device,
                                                                       const cudaOccFuncAttributes* kernel,
                                                                       const cudaOccDeviceState* state, int threads,
                                                                       size_t dynamicBytes) {
  if (!result || !device || !kernel || !state || threads <= 0 || device->warpSize <= 0)
    return CUDA_OCC_ERROR_INVALID_INPUT;
  if (state->cacheConfig > CACHE_PREFER_SHARED ||
      (state->carveoutConfig != SHAREDMEM_CARVEOUT_DEFAULT && state->carveoutConfig != SHAREDMEM_CARVEOUT_MAX_SHARED))
    return CUDA_OCC_ERROR_INVALID_INPUT;
  if (device->computeMajor < 3 || device->computeMajor > 12) return CUDA_OCC_ERROR_UNKNOWN_DEVICE;
  {
    /* Each quarter of a multiprocessor has registers of its own, and gives them to a warp 256 at a time. */
    const int warps = (threads + device->warpSize - 1) / device->warpSize;
    const int warpRegisters = (int)heddleRoundUp((size_t)kernel->numRegs * device->warpSize, 256);
    const int registersFit = warpRegisters * (int)heddleRoundUp(warps, 4) <= device->regsPerBlock;
    const int optsIn = kernel->shmemLimitConfig == FUNC_SHMEM_LIMIT_OPTIN;
    const size_t asked = kernel->sharedSizeBytes + dynamicBytes;
    const size_t shared =
        heddleRoundUp(asked + device->reservedSharedMemPerBlock, device->computeMajor >= 8 ? 128 : 256);
    const int sharedFits =
        optsIn ? dynamicBytes <= kernel->maxDynamicSharedSizeBytes : asked <= device->sharedMemPerBlock;
    const int limits[] = {
        threads > device->maxThreadsPerBlock ? 0 : device->maxThreadsPerMultiprocessor / device->warpSize / warps,
        !registersFit        ? 0
        : warpRegisters == 0 ? INT_MAX
                             : device->regsPerMultiprocessor / 4 / warpRegisters * 4 / warps,
        !sharedFits   ? 0
        : shared == 0 ? INT_MAX
                      : (int)(device->sharedMemPerMultiprocessor / shared),
        heddleMostResidentBlocks(device->computeMajor, device->computeMinor),
        device->computeMajor < 9 || kernel->numBlockBarriers <= 0
            ? INT_MAX
            : 2 * heddleMostResidentBlocks(device->computeMajor, device->computeMinor) / kernel->numBlockBarriers};
    cudaOccResult found = {
        INT_MAX,           0, limits[1], limits[2], limits[0], limits[3], limits[4], warpRegisters * warps, shared,
        PARTITIONED_GC_OFF};
    int kind;
    for (kind = 0; kind < 5; ++kind) {
      if (limits[kind] > found.activeBlocksPerMultiprocessor) continue;
      if (limits[kind] < found.activeBlocksPerMultiprocessor) found.limitingFactors = 0;
      found.activeBlocksPerMultiprocessor = limits[kind];
      found.limitingFactors |= 1U << kind;
    }
    *result = found;
  }
  return CUDA_OCC_SUCCESS;
}

/* `bytesFor` gives the dynamic shared memory of a block of that size. If it is null, each has `dynamicBytes`. */
static __inline__ cudaOccError cudaOccMaxPotentialOccupancyBlockSize(int* leastGrid, int* threads,
                                                                     const cudaOccDeviceProp* device,
                                                                     const cudaOccFuncAttributes* kernel,
                                                                     const cudaOccDeviceState* state,
                                                                     size_t (*bytesFor)(int), size_t dynamicBytes) {
  int size, best = 0;
  if (!leastGrid || !threads || !device || !kernel || device->warpSize <= 0) return CUDA_OCC_ERROR_INVALID_INPUT;
  *leastGrid = *threads = 0;
  size =
      kernel->maxThreadsPerBlock < device->maxThreadsPerBlock ? kernel->maxThreadsPerBlock : device->maxThreadsPerBlock;
  for (; size > 0; size = (size - 1) / device->warpSize * device->warpSize) {
    cudaOccResult result;
    const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(&result, device, kernel, state, size,
                                                                       bytesFor ? bytesFor(size) : dynamicBytes);
    if (error != CUDA_OCC_SUCCESS) return error;
    if (result.activeBlocksPerMultiprocessor * size <= best) continue;
    best = result.activeBlocksPerMultiprocessor * size;
    *leastGrid = result.activeBlocksPerMultiprocessor * device->numSms;
    *threads = size;
  }
  return CUDA_OCC_SUCCESS;
}

#ifdef __cplusplus
static inline cudaOccError cudaOccMaxPotentialOccupancyBlockSize(int* leastGrid, int* threads,
                                                                 const cudaOccDeviceProp* device,
                                                                 const cudaOccFuncAttributes* kernel,
                                                                 const cudaOccDeviceState* state,
                                                                 size_t dynamicBytes = 0) {
  return cudaOccMaxPotentialOccupancyBlockSize(leastGrid, threads, device, kernel, state, NULL, dynamicBytes);
}
#endif

#endif
