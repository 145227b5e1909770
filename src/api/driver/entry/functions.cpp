// What functions and kernels say about themselves, their attributes, and occupancy.
#include <algorithm>

#include "api/driver/code/library.h"
#include "api/driver/core/enter.h"
#include "api/driver/queue/launch.h"

namespace heddle::driver {
namespace {

constexpr int kWarpThreads = 32;

Status checkCachePreference(CUfunc_cache preference) {
  if (preference > CU_FUNC_CACHE_PREFER_EQUAL) return invalidValue("there is no such cache preference");
  return {};
}

int residentBlocks(const Function& function, int threads, size_t sharedBytes) {
  return static_cast<int>(function.code().occupancy(threads, sharedBytes).blocksPerMultiprocessor);
}

Status answerResidentBlocks(int* blocks, CUfunction handle, int threads, size_t sharedBytes, unsigned flags) {
  HEDDLE_TRY(checkFlags(flags, CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE));
  HEDDLE_LET(function, Function::resolve(handle));
  if (threads <= 0) return invalidValue("a block has at least one thread");
  return answer(blocks, residentBlocks(*function, threads, sharedBytes));
}

/// The largest block that keeps the most threads resident.
Status suggestBlock(int* gridSize, int* blockSize, CUfunction handle, CUoccupancyB2DSize sharedBytesFor,
                    size_t sharedBytes, int limit, unsigned flags) {
  HEDDLE_TRY(checkFlags(flags, CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE));
  HEDDLE_LET(function, Function::resolve(handle));
  if (limit < 0) return invalidValue("the limit on the block's size is negative");
  const int most = static_cast<int>(function->code().facts().maxThreads);
  limit = limit == 0 ? most : std::min(limit, most);
  int bestThreads = 0, bestBlocks = 0;
  for (int whole = static_cast<int>(device::roundUp(limit, kWarpThreads)); whole > 0; whole -= kWarpThreads) {
    const int threads = std::min(whole, limit);
    const int blocks =
        residentBlocks(*function, threads, sharedBytesFor != nullptr ? sharedBytesFor(threads) : sharedBytes);
    if (threads * blocks <= bestThreads * bestBlocks) continue;
    bestThreads = threads;
    bestBlocks = blocks;
  }
  HEDDLE_TRY(answer(gridSize, bestBlocks * model().multiprocessors));
  return answer(blockSize, bestThreads);
}

}  // namespace

extern "C" {

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(function, Function::resolve(handle));
    return answer(value, function->attribute(attribute));
  });
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
  return enter([&]() -> Status {
    HEDDLE_LET(function, Function::resolve(handle));
    return function->setAttribute(attribute, value);
  });
}

CUresult cuFuncSetCacheConfig(CUfunction handle, CUfunc_cache preference) {
  return enter([&]() -> Status {
    HEDDLE_TRY(Function::resolve(handle));
    return checkCachePreference(preference);
  });
}

CUresult cuFuncSetSharedMemConfig(CUfunction handle, CUsharedconfig banks) {
  return enter([&]() -> Status {
    HEDDLE_TRY(Function::resolve(handle));
    if (banks > CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE) return invalidValue("there is no such size of bank");
    return {};
  });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(function, Function::resolve(handle));
    return answer(module, function->module());
  });
}

CUresult cuFuncGetName(const char** name, CUfunction handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(function, Function::resolve(handle));
    return answer(name, function->code().facts().name.c_str());
  });
}

CUresult cuFuncGetParamInfo(CUfunction handle, size_t index, size_t* offset, size_t* bytes) {
  return enter([&]() -> Status {
    HEDDLE_LET(function, Function::resolve(handle));
    return describeParameter(function->code().facts(), index, offset, bytes);
  });
}

CUresult cuFuncIsLoaded(CUfunctionLoadingState* state, CUfunction handle) {
  return enter([&]() -> Status {
    HEDDLE_TRY(Function::resolve(handle));
    return answer(state, CU_FUNCTION_LOADING_STATE_LOADED);
  });
}

CUresult cuFuncLoad(CUfunction handle) {
  return enter([&]() -> Status {
    HEDDLE_TRY(Function::resolve(handle));
    return {};
  });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel handle) {
  return enter([&](Context& context) -> Status {
    HEDDLE_LET(kernel, Kernel::find(handle));
    return handOut(function, kernel->functionIn(context));
  });
}

CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(kernel, Kernel::find(handle));
    return answer(library, kernel->library().handle());
  });
}

CUresult cuKernelGetName(const char** name, CUkernel handle) {
  return enter([&]() -> Status {
    HEDDLE_LET(kernel, Kernel::find(handle));
    return answer(name, kernel->facts().name.c_str());
  });
}

CUresult cuKernelGetParamInfo(CUkernel handle, size_t index, size_t* offset, size_t* bytes) {
  return enter([&]() -> Status {
    HEDDLE_LET(kernel, Kernel::find(handle));
    return describeParameter(kernel->facts(), index, offset, bytes);
  });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel handle, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_LET(kernel, Kernel::find(handle));
    return answer(value, kernel->attribute(attribute, device));
  });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel handle, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_LET(kernel, Kernel::find(handle));
    return kernel->setAttribute(attribute, value, device);
  });
}

CUresult cuKernelSetCacheConfig(CUkernel handle, CUfunc_cache preference, CUdevice device) {
  return enter([&]() -> Status {
    HEDDLE_TRY(Kernel::find(handle));
    HEDDLE_TRY(checkDevice(device));
    return checkCachePreference(preference);
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t sharedBytes) {
  return enter([&] { return answerResidentBlocks(blocks, function, threads, sharedBytes, 0); });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function, int threads,
                                                              size_t sharedBytes, unsigned flags) {
  return enter([&] { return answerResidentBlocks(blocks, function, threads, sharedBytes, flags); });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, CUfunction function,
                                          CUoccupancyB2DSize sharedBytesFor, size_t sharedBytes, int limit) {
  return enter([&] { return suggestBlock(gridSize, blockSize, function, sharedBytesFor, sharedBytes, limit, 0); });
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* gridSize, int* blockSize, CUfunction function,
                                                   CUoccupancyB2DSize sharedBytesFor, size_t sharedBytes, int limit,
                                                   unsigned flags) {
  return enter([&] { return suggestBlock(gridSize, blockSize, function, sharedBytesFor, sharedBytes, limit, flags); });
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction handle, const CUlaunchConfig* config) {
  return enter([&]() -> Status {
    HEDDLE_LET(function, Function::resolve(handle));
    HEDDLE_LET(shape, shapeOf(config));
    HEDDLE_LET(count, function->code().residentClusters(shape));
    return answer(clusters, count);
  });
}

CUresult cuOccupancyMaxPotentialClusterSize(int* size, CUfunction handle, const CUlaunchConfig* config) {
  return enter([&]() -> Status {
    HEDDLE_LET(function, Function::resolve(handle));
    HEDDLE_LET(shape, shapeOf(config));
    const bool fits = residentBlocks(*function, static_cast<int>(shape.block.x * shape.block.y * shape.block.z),
                                     shape.dynamicSharedBytes) > 0;
    return answer(size, fits ? function->code().mostClusterBlocks() : 0);
  });
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, CUfunction handle, int blocks, int threads) {
  return enter([&]() -> Status {
    HEDDLE_LET(function, Function::resolve(handle));
    if (blocks <= 0 || threads <= 0 || residentBlocks(*function, threads, 0) < blocks) {
      return invalidValue("a multiprocessor cannot hold that many blocks of that size");
    }
    size_t fits = 0, tooMuch = function->code().maxDynamicSharedBytes() + size_t{1};
    while (tooMuch - fits > 1) {
      const size_t middle = (fits + tooMuch) / 2;
      (residentBlocks(*function, threads, middle) >= blocks ? fits : tooMuch) = middle;
    }
    return answer(bytes, fits);
  });
}

}  // extern "C"
}  // namespace heddle::driver
