// Launching kernels, their attributes and their occupancy.
#include <climits>
#include <utility>

#include "api/runtime/api.h"
#include "api/runtime/contexts.h"
#include "api/runtime/registry.h"

namespace heddle::runtime {
namespace {

struct Configuration {
  dim3 grid = {0, 0, 0};
  dim3 block = {0, 0, 0};
  size_t sharedBytes = 0;
  cudaStream_t stream = nullptr;
};

/// The configurations of launches whose arguments are being evaluated, which may launch kernels themselves.
/// It is a ring, since an argument that throws leaves its configuration behind for good.
class PendingConfigurations {
 public:
  void push(const Configuration& configuration) {
    ring_[top_++ % kDepth] = configuration;
    held_ = std::min(held_ + 1, kDepth);
  }

  const Configuration* pop() {
    if (held_ == 0) return nullptr;
    --held_;
    return &ring_[--top_ % kDepth];
  }

 private:
  static constexpr unsigned kDepth = 32;
  Configuration ring_[kDepth];
  unsigned top_ = 0;
  unsigned held_ = 0;
};

constinit thread_local PendingConfigurations pendingConfigurations;

/// NVIDIA's runtime drops the upper bits too.
unsigned narrowSharedBytes(size_t bytes) { return static_cast<unsigned>(bytes); }

CUlaunchConfig driverConfig(const cudaLaunchConfig_t& config) {
  const auto [grid, block] = std::pair(config.gridDim, config.blockDim);
  return {grid.x,
          grid.y,
          grid.z,
          block.x,
          block.y,
          block.z,
          narrowSharedBytes(config.dynamicSmemBytes),
          config.stream,
          convert<CUlaunchAttribute*>(config.attrs),
          config.numAttrs};
}

/// Calls `work` with the current context's function for the kernel.
template <class Work>
cudaError_t withFunction(const void* kernel, Work work) {
  CUfunction function = nullptr;
  HEDDLE_TRY(findFunction(kernel, function));
  return work(function);
}

/// A driver runs a kernel's handle on whichever device the stream has. A launch into another device's stream must
/// fail, so with several devices the handle is that of the current context's function.
cudaError_t findLaunchable(const void* kernel, cudaStream_t stream, CUfunction& handle) {
  if (stream != nullptr && usesSeveralDevices()) return findFunction(kernel, handle);
  CUkernel anywhere = nullptr;
  HEDDLE_TRY(findKernel(kernel, anywhere));
  handle = reinterpret_cast<CUfunction>(anywhere);
  return cudaSuccess;
}

constexpr std::pair<size_t cudaFuncAttributes::*, CUfunction_attribute> kSizeAttributes[] = {
    {&cudaFuncAttributes::sharedSizeBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES},
    {&cudaFuncAttributes::constSizeBytes, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES},
    {&cudaFuncAttributes::localSizeBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES},
};

constexpr std::pair<int cudaFuncAttributes::*, CUfunction_attribute> kIntAttributes[] = {
    {&cudaFuncAttributes::maxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
    {&cudaFuncAttributes::numRegs, CU_FUNC_ATTRIBUTE_NUM_REGS},
    {&cudaFuncAttributes::ptxVersion, CU_FUNC_ATTRIBUTE_PTX_VERSION},
    {&cudaFuncAttributes::binaryVersion, CU_FUNC_ATTRIBUTE_BINARY_VERSION},
    {&cudaFuncAttributes::cacheModeCA, CU_FUNC_ATTRIBUTE_CACHE_MODE_CA},
    {&cudaFuncAttributes::maxDynamicSharedSizeBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES},
    {&cudaFuncAttributes::preferredShmemCarveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT},
    {&cudaFuncAttributes::clusterDimMustBeSet, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET},
    {&cudaFuncAttributes::requiredClusterWidth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH},
    {&cudaFuncAttributes::requiredClusterHeight, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT},
    {&cudaFuncAttributes::requiredClusterDepth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH},
    {&cudaFuncAttributes::clusterSchedulingPolicyPreference, CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE},
    {&cudaFuncAttributes::nonPortableClusterSizeAllowed, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED},
};

}  // namespace

unsigned api::__cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  pendingConfigurations.push({grid, block, sharedBytes, stream});
  return 0;
}

// clang's stubs always call cudaLaunchKernel, never its twin, so the thread's stream is named here.
unsigned api::__cudaPushCallConfiguration_ptsz(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  return api::__cudaPushCallConfiguration(grid, block, sharedBytes, stream != nullptr ? stream : cudaStreamPerThread);
}

cudaError_t api::__cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, cudaStream_t* stream) {
  const Configuration* pending = pendingConfigurations.pop();
  // clang's stubs launch whatever this returns, and the empty grid makes that fail.
  const Configuration configuration = pending != nullptr ? *pending : Configuration{};
  *grid = configuration.grid;
  *block = configuration.block;
  *sharedBytes = configuration.sharedBytes;
  *stream = configuration.stream;
  return pending != nullptr ? cudaSuccess : thisThread.lastError = cudaErrorMissingConfiguration;
}

// nvcc's stubs only hand this to __cudaLaunchKernel. With the stub's own address, errors arrive at each launch.
cudaError_t api::__cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  *kernel = convert<cudaKernel_t>(stub);
  return cudaSuccess;
}

cudaError_t api::cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                                  cudaStream_t stream) {
  CUfunction handle = nullptr;
  HEDDLE_TRY(findLaunchable(kernel, stream, handle));
  return DRIVER(cuLaunchKernel)(handle, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                narrowSharedBytes(sharedBytes), stream, arguments, nullptr);
}

cudaError_t api::cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                             size_t sharedBytes, cudaStream_t stream) {
  CUfunction handle = nullptr;
  HEDDLE_TRY(findLaunchable(kernel, stream, handle));
  return DRIVER(cuLaunchCooperativeKernel)(handle, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                           narrowSharedBytes(sharedBytes), stream, arguments);
}

cudaError_t api::cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  if (config == nullptr) return cudaErrorInvalidValue;
  CUfunction handle = nullptr;
  HEDDLE_TRY(findLaunchable(kernel, config->stream, handle));
  const CUlaunchConfig converted = driverConfig(*config);
  return DRIVER(cuLaunchKernelEx)(&converted, handle, arguments, nullptr);
}

cudaError_t api::cudaGetKernel(cudaKernel_t* handle, const void* kernel) {
  return handle == nullptr ? cudaErrorInvalidValue : findKernel(kernel, *handle);
}

cudaError_t api::cudaGetFuncBySymbol(cudaFunction_t* function, const void* kernel) {
  return function == nullptr ? cudaErrorInvalidValue : findFunction(kernel, *function);
}

cudaError_t api::cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  if (attributes == nullptr) return cudaErrorInvalidValue;
  CUfunction function = nullptr;
  HEDDLE_TRY(findFunction(kernel, function));
  *attributes = {};
  for (const auto& [member, attribute] : kSizeAttributes) {
    int bytes = 0;
    HEDDLE_TRY(DRIVER(cuFuncGetAttribute)(&bytes, attribute, function));
    attributes->*member = bytes;
  }
  for (const auto& [member, attribute] : kIntAttributes) {
    HEDDLE_TRY(DRIVER(cuFuncGetAttribute)(&(attributes->*member), attribute, function));
  }
  return cudaSuccess;
}

cudaError_t api::cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return withFunction(kernel, [&](CUfunction f) { return DRIVER(cuFuncSetAttribute)(f, attribute, value); });
}

cudaError_t api::cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute, int value,
                                                 int device) {
  return DRIVER(cuKernelSetAttribute)(attribute, value, kernel, device);
}

cudaError_t api::cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache config) {
  return withFunction(kernel, [&](CUfunction f) { return DRIVER(cuFuncSetCacheConfig)(f, config); });
}

cudaError_t api::cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig config) {
  return withFunction(kernel, [&](CUfunction f) { return DRIVER(cuFuncSetSharedMemConfig)(f, config); });
}

cudaError_t api::cudaFuncGetName(const char** name, const void* kernel) {
  return withFunction(kernel, [&](CUfunction f) { return DRIVER(cuFuncGetName)(name, f); });
}

cudaError_t api::cudaFuncGetParamInfo(const void* kernel, size_t index, size_t* offset, size_t* bytes) {
  return withFunction(kernel, [&](CUfunction f) { return DRIVER(cuFuncGetParamInfo)(f, index, offset, bytes); });
}

cudaError_t api::cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                               size_t sharedBytes) {
  return api::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads, sharedBytes,
                                                                     cudaOccupancyDefault);
}

cudaError_t api::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel, int threads,
                                                                        size_t sharedBytes, unsigned flags) {
  return withFunction(kernel, [&](CUfunction f) {
    return DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(blocks, f, threads, sharedBytes, flags);
  });
}

cudaError_t api::cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* kernel, int blocks, int threads) {
  return withFunction(
      kernel, [&](CUfunction f) { return DRIVER(cuOccupancyAvailableDynamicSMemPerBlock)(bytes, f, blocks, threads); });
}

cudaError_t api::cudaOccupancyMaxPotentialClusterSize(int* size, const void* kernel, const cudaLaunchConfig_t* config) {
  if (config == nullptr) return cudaErrorInvalidValue;
  const CUlaunchConfig converted = driverConfig(*config);
  return withFunction(kernel,
                      [&](CUfunction f) { return DRIVER(cuOccupancyMaxPotentialClusterSize)(size, f, &converted); });
}

cudaError_t api::cudaOccupancyMaxActiveClusters(int* clusters, const void* kernel, const cudaLaunchConfig_t* config) {
  if (config == nullptr) return cudaErrorInvalidValue;
  const CUlaunchConfig converted = driverConfig(*config);
  return withFunction(kernel,
                      [&](CUfunction f) { return DRIVER(cuOccupancyMaxActiveClusters)(clusters, f, &converted); });
}

}  // namespace heddle::runtime
