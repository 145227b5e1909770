// cudaDeviceProp, filled from the driver's attributes.
#include <cstddef>
#include <cstring>

#include "api/runtime/api.h"
#include "api/runtime/contexts.h"

namespace heddle::runtime {
namespace {

/// A member, of the size of an int or of a size_t, and the attribute that gives its value.
struct Property {
  size_t offset;
  size_t bytes;
  cudaDeviceAttr attribute;
};

#define PROPERTY(member, attribute) \
  {offsetof(cudaDeviceProp, member), sizeof(cudaDeviceProp::member), cudaDevAttr##attribute}
constexpr Property kProperties[] = {
    PROPERTY(sharedMemPerBlock, MaxSharedMemoryPerBlock),
    PROPERTY(regsPerBlock, MaxRegistersPerBlock),
    PROPERTY(warpSize, WarpSize),
    PROPERTY(memPitch, MaxPitch),
    PROPERTY(maxThreadsPerBlock, MaxThreadsPerBlock),
    PROPERTY(maxThreadsDim[0], MaxBlockDimX),
    PROPERTY(maxThreadsDim[1], MaxBlockDimY),
    PROPERTY(maxThreadsDim[2], MaxBlockDimZ),
    PROPERTY(maxGridSize[0], MaxGridDimX),
    PROPERTY(maxGridSize[1], MaxGridDimY),
    PROPERTY(maxGridSize[2], MaxGridDimZ),
    PROPERTY(totalConstMem, TotalConstantMemory),
    PROPERTY(major, ComputeCapabilityMajor),
    PROPERTY(minor, ComputeCapabilityMinor),
    PROPERTY(textureAlignment, TextureAlignment),
    PROPERTY(texturePitchAlignment, TexturePitchAlignment),
    PROPERTY(multiProcessorCount, MultiProcessorCount),
    PROPERTY(integrated, Integrated),
    PROPERTY(canMapHostMemory, CanMapHostMemory),
    PROPERTY(maxTexture1D, MaxTexture1DWidth),
    PROPERTY(maxTexture1DMipmap, MaxTexture1DMipmappedWidth),
    PROPERTY(maxTexture2D[0], MaxTexture2DWidth),
    PROPERTY(maxTexture2D[1], MaxTexture2DHeight),
    PROPERTY(maxTexture2DMipmap[0], MaxTexture2DMipmappedWidth),
    PROPERTY(maxTexture2DMipmap[1], MaxTexture2DMipmappedHeight),
    PROPERTY(maxTexture2DLinear[0], MaxTexture2DLinearWidth),
    PROPERTY(maxTexture2DLinear[1], MaxTexture2DLinearHeight),
    PROPERTY(maxTexture2DLinear[2], MaxTexture2DLinearPitch),
    PROPERTY(maxTexture2DGather[0], MaxTexture2DGatherWidth),
    PROPERTY(maxTexture2DGather[1], MaxTexture2DGatherHeight),
    PROPERTY(maxTexture3D[0], MaxTexture3DWidth),
    PROPERTY(maxTexture3D[1], MaxTexture3DHeight),
    PROPERTY(maxTexture3D[2], MaxTexture3DDepth),
    PROPERTY(maxTexture3DAlt[0], MaxTexture3DWidthAlt),
    PROPERTY(maxTexture3DAlt[1], MaxTexture3DHeightAlt),
    PROPERTY(maxTexture3DAlt[2], MaxTexture3DDepthAlt),
    PROPERTY(maxTextureCubemap, MaxTextureCubemapWidth),
    PROPERTY(maxTexture1DLayered[0], MaxTexture1DLayeredWidth),
    PROPERTY(maxTexture1DLayered[1], MaxTexture1DLayeredLayers),
    PROPERTY(maxTexture2DLayered[0], MaxTexture2DLayeredWidth),
    PROPERTY(maxTexture2DLayered[1], MaxTexture2DLayeredHeight),
    PROPERTY(maxTexture2DLayered[2], MaxTexture2DLayeredLayers),
    PROPERTY(maxTextureCubemapLayered[0], MaxTextureCubemapLayeredWidth),
    PROPERTY(maxTextureCubemapLayered[1], MaxTextureCubemapLayeredLayers),
    PROPERTY(maxSurface1D, MaxSurface1DWidth),
    PROPERTY(maxSurface2D[0], MaxSurface2DWidth),
    PROPERTY(maxSurface2D[1], MaxSurface2DHeight),
    PROPERTY(maxSurface3D[0], MaxSurface3DWidth),
    PROPERTY(maxSurface3D[1], MaxSurface3DHeight),
    PROPERTY(maxSurface3D[2], MaxSurface3DDepth),
    PROPERTY(maxSurface1DLayered[0], MaxSurface1DLayeredWidth),
    PROPERTY(maxSurface1DLayered[1], MaxSurface1DLayeredLayers),
    PROPERTY(maxSurface2DLayered[0], MaxSurface2DLayeredWidth),
    PROPERTY(maxSurface2DLayered[1], MaxSurface2DLayeredHeight),
    PROPERTY(maxSurface2DLayered[2], MaxSurface2DLayeredLayers),
    PROPERTY(maxSurfaceCubemap, MaxSurfaceCubemapWidth),
    PROPERTY(maxSurfaceCubemapLayered[0], MaxSurfaceCubemapLayeredWidth),
    PROPERTY(maxSurfaceCubemapLayered[1], MaxSurfaceCubemapLayeredLayers),
    PROPERTY(surfaceAlignment, SurfaceAlignment),
    PROPERTY(concurrentKernels, ConcurrentKernels),
    PROPERTY(ECCEnabled, EccEnabled),
    PROPERTY(pciBusID, PciBusId),
    PROPERTY(pciDeviceID, PciDeviceId),
    PROPERTY(pciDomainID, PciDomainId),
    PROPERTY(tccDriver, TccDriver),
    PROPERTY(asyncEngineCount, AsyncEngineCount),
    PROPERTY(unifiedAddressing, UnifiedAddressing),
    PROPERTY(memoryBusWidth, GlobalMemoryBusWidth),
    PROPERTY(l2CacheSize, L2CacheSize),
    PROPERTY(persistingL2CacheMaxSize, MaxPersistingL2CacheSize),
    PROPERTY(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor),
    PROPERTY(streamPrioritiesSupported, StreamPrioritiesSupported),
    PROPERTY(globalL1CacheSupported, GlobalL1CacheSupported),
    PROPERTY(localL1CacheSupported, LocalL1CacheSupported),
    PROPERTY(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor),
    PROPERTY(regsPerMultiprocessor, MaxRegistersPerMultiprocessor),
    PROPERTY(managedMemory, ManagedMemory),
    PROPERTY(isMultiGpuBoard, IsMultiGpuBoard),
    PROPERTY(multiGpuBoardGroupID, MultiGpuBoardGroupID),
    PROPERTY(hostNativeAtomicSupported, HostNativeAtomicSupported),
    PROPERTY(pageableMemoryAccess, PageableMemoryAccess),
    PROPERTY(concurrentManagedAccess, ConcurrentManagedAccess),
    PROPERTY(computePreemptionSupported, ComputePreemptionSupported),
    PROPERTY(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem),
    PROPERTY(cooperativeLaunch, CooperativeLaunch),
    PROPERTY(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin),
    PROPERTY(pageableMemoryAccessUsesHostPageTables, PageableMemoryAccessUsesHostPageTables),
    PROPERTY(directManagedMemAccessFromHost, DirectManagedMemAccessFromHost),
    PROPERTY(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor),
    PROPERTY(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize),
    PROPERTY(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock),
    PROPERTY(hostRegisterSupported, HostRegisterSupported),
    PROPERTY(sparseCudaArraySupported, SparseCudaArraySupported),
    PROPERTY(hostRegisterReadOnlySupported, HostRegisterReadOnlySupported),
    PROPERTY(timelineSemaphoreInteropSupported, TimelineSemaphoreInteropSupported),
    PROPERTY(memoryPoolsSupported, MemoryPoolsSupported),
    PROPERTY(gpuDirectRDMASupported, GPUDirectRDMASupported),
    PROPERTY(gpuDirectRDMAFlushWritesOptions, GPUDirectRDMAFlushWritesOptions),
    PROPERTY(gpuDirectRDMAWritesOrdering, GPUDirectRDMAWritesOrdering),
    PROPERTY(memoryPoolSupportedHandleTypes, MemoryPoolSupportedHandleTypes),
    PROPERTY(deferredMappingCudaArraySupported, DeferredMappingCudaArraySupported),
    PROPERTY(ipcEventSupported, IpcEventSupport),
    PROPERTY(clusterLaunch, ClusterLaunch),
    PROPERTY(unifiedFunctionPointers, Reserved129),
    PROPERTY(deviceNumaConfig, NumaConfig),
    PROPERTY(deviceNumaId, NumaId),
    PROPERTY(mpsEnabled, MpsEnabled),
    PROPERTY(hostNumaId, HostNumaId),
    PROPERTY(gpuPciDeviceID, GpuPciDeviceId),
    PROPERTY(gpuPciSubsystemID, GpuPciSubsystemId),
    PROPERTY(hostNumaMultinodeIpcSupported, HostNumaMultinodeIpcSupported),
    PROPERTY(clockRate, ClockRate),
    PROPERTY(memoryClockRate, MemoryClockRate),
    PROPERTY(deviceOverlap, GpuOverlap),
    PROPERTY(kernelExecTimeoutEnabled, KernelExecTimeout),
    PROPERTY(computeMode, ComputeMode),
    PROPERTY(maxTexture1DLinear, MaxTexture1DLinearWidth),
    PROPERTY(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio),
    PROPERTY(cooperativeMultiDeviceLaunch, CooperativeMultiDeviceLaunch),
};
#undef PROPERTY

cudaError_t readProperty(const Property& property, int device, cudaDeviceProp& properties) {
  int value = 0;
  const cudaError_t error = DRIVER(cuDeviceGetAttribute)(&value, property.attribute, device);
  if (error == cudaErrorInvalidValue) return cudaSuccess;  // A driver older than the attribute lacks the feature.
  const size_t wide = value;
  const void* from = property.bytes == sizeof wide ? static_cast<const void*>(&wide) : &value;
  std::memcpy(reinterpret_cast<char*>(&properties) + property.offset, from, property.bytes);
  return error;
}

}  // namespace

cudaError_t api::cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (properties == nullptr) return cudaErrorInvalidValue;
  HEDDLE_TRY(checkDevice(device));
  *properties = {};
  HEDDLE_TRY(DRIVER(cuDeviceGetName)(properties->name, sizeof properties->name, device));
  HEDDLE_TRY(DRIVER(cuDeviceGetUuid_v2)(&properties->uuid, device));
  HEDDLE_TRY(DRIVER(cuDeviceTotalMem_v2)(&properties->totalGlobalMem, device));
  for (const Property& property : kProperties) HEDDLE_TRY(readProperty(property, device, *properties));
  return cudaSuccess;
}

}  // namespace heddle::runtime
