// The GPUs that the device can pose as.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "abi/frame.h"
#include "device/model/timing.h"

namespace heddle::device {

struct Model {
  std::string_view key;   ///< "h100"
  std::string_view name;  ///< "NVIDIA H100 80GB HBM3"
  uint32_t major, minor;
  uint64_t memoryBytes;
  uint32_t multiprocessors;
  uint32_t coresPerMultiprocessor;
  uint32_t clockKilohertz;
  uint32_t memoryClockKilohertz;
  uint32_t memoryBusBits;
  uint32_t l2Bytes;
  uint32_t blocksPerMultiprocessor;
  uint32_t sharedBytesPerMultiprocessor;
  uint32_t sharedBytesPerBlockOptIn;
  uint32_t reservedSharedBytes;  ///< What the system takes for each block.
  uint32_t sharedGranule;        ///< Shared memory is handed out in multiples of this.
  uint32_t parameterBytes;
  uint32_t copyEngines;
  uint32_t singleToDoubleRatio;  ///< How many times faster floats are than doubles.
  uint32_t persistingL2Bytes;
  bool hasErrorCorrection;
  const Timing& timing;

  uint32_t clusterBlocks = 1;  ///< The most in a cluster.
  /// A cluster lies within one group of multiprocessors. These are their sizes, which differ from chip to chip.
  std::span<const uint8_t> processingClusters = {};
  uint32_t threadsPerBlock = 1024;
  uint32_t threadsPerMultiprocessor = 2048;
  uint32_t sharedBytesPerBlock = 49152;
  uint32_t registersPerBlock = 65536;
  uint32_t registersPerMultiprocessor = 65536;
  uint32_t constantBytes = 65536;
  abi::Extent maxBlock = {1024, 1024, 64};
  abi::Extent maxGrid = {2147483647, 65535, 65535};

  /// The value of a CUdevice_attribute, or nothing for a number that the model does not list (such as PCI ids).
  std::optional<int> attribute(int number) const;
};

std::span<const Model> models();

/// Null if there is none. An empty key gives the default model.
const Model* findModel(std::string_view key);

/// What one block of a kernel takes.
struct BlockNeeds {
  uint32_t threads = 0;
  uint32_t registersPerThread = 0;
  uint64_t sharedBytes = 0;  ///< Static and dynamic.
};

struct Occupancy {
  enum class Limiter : uint8_t { Warps, Blocks, Registers, SharedMemory };

  uint32_t blocksPerMultiprocessor = 0;
  Limiter limiter = Limiter::Warps;
};

Occupancy occupancy(const Model& model, const BlockNeeds& needs);
uint32_t residentClusters(const Model& model, uint32_t blocksPerMultiprocessor, uint32_t clusterBlocks);

}  // namespace heddle::device
