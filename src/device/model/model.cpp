#include "device/model/model.h"

#include <algorithm>

#include "device/memory/address.h"

namespace heddle::device {
namespace {

constexpr Model kModels[] = {
    {.key = "h100",
     .name = "NVIDIA H100 80GB HBM3",
     .major = 9,
     .minor = 0,
     .memoryBytes = 85017493504,
     .multiprocessors = 132,
     .coresPerMultiprocessor = 128,
     .clockKilohertz = 1980000,
     .memoryClockKilohertz = 2619000,
     .memoryBusBits = 5120,
     .l2Bytes = 52428800,
     .blocksPerMultiprocessor = 32,
     .sharedBytesPerMultiprocessor = 233472,
     .sharedBytesPerBlockOptIn = 232448,
     .reservedSharedBytes = 1024,
     .sharedGranule = 128,
     .parameterBytes = 32764},
    {.key = "a100",
     .name = "NVIDIA A100-SXM4-40GB",
     .major = 8,
     .minor = 0,
     .memoryBytes = uint64_t{40} << 30,
     .multiprocessors = 108,
     .coresPerMultiprocessor = 64,
     .clockKilohertz = 1410000,
     .memoryClockKilohertz = 1215000,
     .memoryBusBits = 5120,
     .l2Bytes = 41943040,
     .blocksPerMultiprocessor = 32,
     .sharedBytesPerMultiprocessor = 167936,
     .sharedBytesPerBlockOptIn = 166912,
     .reservedSharedBytes = 1024,
     .sharedGranule = 128,
     .parameterBytes = 32764},
    {.key = "k40",
     .name = "Tesla K40m",
     .major = 3,
     .minor = 5,
     .memoryBytes = uint64_t{11520} << 20,
     .multiprocessors = 15,
     .coresPerMultiprocessor = 192,
     .clockKilohertz = 745000,
     .memoryClockKilohertz = 3004000,
     .memoryBusBits = 384,
     .l2Bytes = 1572864,
     .blocksPerMultiprocessor = 16,
     .sharedBytesPerMultiprocessor = 49152,
     .sharedBytesPerBlockOptIn = 49152,
     .reservedSharedBytes = 0,
     .sharedGranule = 256,
     .parameterBytes = 4096},
};

/// A multiprocessor's registers are split among four schedulers, and a warp gets its share in units of 256.
uint64_t warpsThatRegistersAllow(const Model& model, uint32_t registersPerThread) {
  constexpr uint64_t kSchedulers = 4;
  const uint64_t perWarp = roundUp(uint64_t{registersPerThread} * abi::kWarpSize, 256);
  return model.registersPerMultiprocessor / kSchedulers / perWarp * kSchedulers;
}

}  // namespace

std::span<const Model> models() { return kModels; }

const Model* findModel(std::string_view key) {
  const auto* found = std::ranges::find(kModels, key, &Model::key);
  return found == std::end(kModels) ? nullptr : found;
}

Occupancy occupancy(const Model& model, const BlockNeeds& needs) {
  using Limiter = Occupancy::Limiter;
  if (needs.threads == 0 || needs.threads > model.threadsPerBlock) return {0, Limiter::Warps};
  if (needs.sharedBytes > model.sharedBytesPerBlockOptIn) return {0, Limiter::SharedMemory};

  const uint32_t warps = (needs.threads + abi::kWarpSize - 1) / abi::kWarpSize;
  Occupancy result = {model.threadsPerMultiprocessor / abi::kWarpSize / warps, Limiter::Warps};
  const auto limit = [&](uint64_t blocks, Limiter limiter) {
    if (blocks < result.blocksPerMultiprocessor) result = {static_cast<uint32_t>(blocks), limiter};
  };
  limit(model.blocksPerMultiprocessor, Limiter::Blocks);
  if (needs.registersPerThread > 0) {
    limit(warpsThatRegistersAllow(model, needs.registersPerThread) / warps, Limiter::Registers);
  }
  if (const uint64_t shared = roundUp(needs.sharedBytes + model.reservedSharedBytes, model.sharedGranule)) {
    limit(model.sharedBytesPerMultiprocessor / shared, Limiter::SharedMemory);
  }
  return result;
}

}  // namespace heddle::device
