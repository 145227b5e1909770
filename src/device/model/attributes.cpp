// The attributes of each model, by their CUdevice_attribute numbers. The H100's are those that a real one reports.
#include "device/model/model.h"

namespace heddle::device {
namespace {

struct Row {
  int number;
  int h100;
  int a100 = h100;
  int k40 = h100;
};

constexpr Row kRows[] = {
    {10, 32},                               // WarpSize
    {11, 2147483647},                       // MaxPitch
    {14, 512},                              // TextureAlignment
    {15, 1},                                // GpuOverlap
    {17, 0},                                // KernelExecTimeout
    {18, 0},                                // Integrated
    {19, 1},                                // CanMapHostMemory
    {20, 0},                                // ComputeMode
    {21, 131072, 131072, 65536},            // MaxTexture1DWidth
    {22, 131072, 131072, 65536},            // MaxTexture2DWidth
    {23, 65536},                            // MaxTexture2DHeight
    {24, 16384, 16384, 4096},               // MaxTexture3DWidth
    {25, 16384, 16384, 4096},               // MaxTexture3DHeight
    {26, 16384, 16384, 4096},               // MaxTexture3DDepth
    {27, 32768, 32768, 16384},              // MaxTexture2DLayeredWidth
    {28, 32768, 32768, 16384},              // MaxTexture2DLayeredHeight
    {29, 2048},                             // MaxTexture2DLayeredLayers
    {30, 512},                              // SurfaceAlignment
    {31, 1},                                // ConcurrentKernels
    {32, 1},                                // EccEnabled
    {35, 0},                                // TccDriver
    {40, 3, 3, 2},                          // AsyncEngineCount
    {41, 1},                                // UnifiedAddressing
    {42, 32768, 32768, 16384},              // MaxTexture1DLayeredWidth
    {43, 2048},                             // MaxTexture1DLayeredLayers
    {45, 32768, 32768, 16384},              // MaxTexture2DGatherWidth
    {46, 32768, 32768, 16384},              // MaxTexture2DGatherHeight
    {47, 8192, 8192, 2048},                 // MaxTexture3DWidthAlt
    {48, 8192, 8192, 2048},                 // MaxTexture3DHeightAlt
    {49, 32768, 32768, 16384},              // MaxTexture3DDepthAlt
    {51, 32},                               // TexturePitchAlignment
    {52, 32768, 32768, 16384},              // MaxTextureCubemapWidth
    {53, 32768, 32768, 16384},              // MaxTextureCubemapLayeredWidth
    {54, 2046},                             // MaxTextureCubemapLayeredLayers
    {55, 32768, 32768, 65536},              // MaxSurface1DWidth
    {56, 131072, 131072, 65536},            // MaxSurface2DWidth
    {57, 65536, 65536, 32768},              // MaxSurface2DHeight
    {58, 16384, 16384, 65536},              // MaxSurface3DWidth
    {59, 16384, 16384, 32768},              // MaxSurface3DHeight
    {60, 16384, 16384, 2048},               // MaxSurface3DDepth
    {61, 32768, 32768, 65536},              // MaxSurface1DLayeredWidth
    {62, 2048},                             // MaxSurface1DLayeredLayers
    {63, 32768, 32768, 65536},              // MaxSurface2DLayeredWidth
    {64, 32768},                            // MaxSurface2DLayeredHeight
    {65, 2048},                             // MaxSurface2DLayeredLayers
    {66, 32768},                            // MaxSurfaceCubemapWidth
    {67, 32768},                            // MaxSurfaceCubemapLayeredWidth
    {68, 2046},                             // MaxSurfaceCubemapLayeredLayers
    {69, 268435456, 268435456, 134217728},  // MaxTexture1DLinearWidth
    {70, 131072, 131072, 65000},            // MaxTexture2DLinearWidth
    {71, 65000},                            // MaxTexture2DLinearHeight
    {72, 2097120, 2097120, 1048544},        // MaxTexture2DLinearPitch
    {73, 32768, 32768, 16384},              // MaxTexture2DMipmappedWidth
    {74, 32768, 32768, 16384},              // MaxTexture2DMipmappedHeight
    {77, 32768, 32768, 16384},              // MaxTexture1DMipmappedWidth
    {78, 1},                                // StreamPrioritiesSupported
    {79, 1},                                // GlobalL1CacheSupported
    {80, 1},                                // LocalL1CacheSupported
    {83, 1},                                // ManagedMemory
    {84, 0},                                // IsMultiGpuBoard
    {86, 0},                                // HostNativeAtomicSupported
    {87, 2, 2, 3},                          // SingleToDoublePrecisionPerfRatio
    {88, 0},                                // PageableMemoryAccess
    {89, 1, 1, 0},                          // ConcurrentManagedAccess
    {90, 1, 1, 0},                          // ComputePreemptionSupported
    {91, 1, 1, 0},                          // CanUseHostPointerForRegisteredMem
    {95, 1, 1, 0},                          // CooperativeLaunch
    {98, 0},                                // CanFlushRemoteWrites
    {99, 1},                                // HostRegisterSupported
    {100, 0},                               // PageableMemoryAccessUsesHostPageTables
    {101, 0},                               // DirectManagedMemAccessFromHost
    {102, 1},                               // VirtualMemoryManagementSupported
    {103, 1},                               // HandleTypePosixFileDescriptorSupported
    {107, 1, 1, 0},                         // GenericCompressionSupported
    {108, 32768000, 26214400, 0},           // MaxPersistingL2CacheSize
    {109, 134217728, 134217728, 0},         // MaxAccessPolicyWindowSize
    {112, 1},                               // SparseCudaArraySupported
    {113, 1},                               // HostRegisterReadOnlySupported
    {114, 1},                               // TimelineSemaphoreInteropSupported
    {115, 1},                               // MemoryPoolsSupported
    {116, 1},                               // GPUDirectRDMASupported
    {117, 1},                               // GPUDirectRDMAFlushWritesOptions
    {118, 100},                             // GPUDirectRDMAWritesOrdering
    {119, 9, 1, 1},                         // MemoryPoolSupportedHandleTypes
    {120, 1, 0, 0},                         // ClusterLaunch
    {121, 1},                               // DeferredMappingCudaArraySupported
    {122, 1},                               // CanUse64BitStreamMemOps
    {123, 1, 1, 0},                         // CanUseStreamWaitValueNor
    {125, 1},                               // IpcEventSupport
    {126, 4, 1, 1},                         // MemSyncDomainCount
    {130, 0},                               // NumaConfig
    {131, -1},                              // NumaId
    {133, 0},                               // MpsEnabled
    {134, 0},                               // HostNumaId
    {135, 0},                               // D3D12CigSupported
    {138, 0},                               // VulkanCigSupported
    {142, 1},                               // HostNumaMemoryPoolsSupported
    {143, 0},                               // HostNumaMultinodeIpcSupported
    {144, 1},                               // HostMemoryPoolsSupported
    {147, 0},                               // OnlyPartialHostNativeAtomicSupported
};

std::optional<uint32_t> field(const Model& model, int number) {
  // clang-format off
  switch (number) {
    case 1: return model.threadsPerBlock;
    case 2: return model.maxBlock.x;
    case 3: return model.maxBlock.y;
    case 4: return model.maxBlock.z;
    case 5: return model.maxGrid.x;
    case 6: return model.maxGrid.y;
    case 7: return model.maxGrid.z;
    case 8: return model.sharedBytesPerBlock;
    case 9: return model.constantBytes;
    case 12: return model.registersPerBlock;
    case 13: return model.clockKilohertz;
    case 16: return model.multiprocessors;
    case 36: return model.memoryClockKilohertz;
    case 37: return model.memoryBusBits;
    case 38: return model.l2Bytes;
    case 39: return model.threadsPerMultiprocessor;
    case 75: return model.major;
    case 76: return model.minor;
    case 81: return model.sharedBytesPerMultiprocessor;
    case 82: return model.registersPerMultiprocessor;
    case 97: return model.sharedBytesPerBlockOptIn;
    case 106: return model.blocksPerMultiprocessor;
    case 111: return model.reservedSharedBytes;
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace

std::optional<int> Model::attribute(int number) const {
  if (const auto value = field(*this, number)) return static_cast<int>(*value);
  for (const Row& row : kRows) {
    if (row.number != number) continue;
    if (major >= 9) return row.h100;
    return major == 8 ? row.a100 : row.k40;
  }
  return std::nullopt;
}

}  // namespace heddle::device
