// How many blocks of a kernel a multiprocessor holds.

#include "device/memory/address.h"
#include "device/model/model.h"

namespace heddle::device {
namespace {

/// A multiprocessor's registers are split among four schedulers, and a warp gets its share in units of 256.
uint64_t warpsThatRegistersAllow(const Model& model, uint32_t registersPerThread) {
  constexpr uint64_t kSchedulers = 4;
  const uint64_t perWarp = roundUp(uint64_t{registersPerThread} * abi::kWarpSize, 256);
  return model.registersPerMultiprocessor / kSchedulers / perWarp * kSchedulers;
}

}  // namespace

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

uint32_t residentClusters(const Model& model, uint32_t blocksPerMultiprocessor, uint32_t clusterBlocks) {
  // A multiprocessor holds blocks of at most this many clusters.
  constexpr uint32_t kMostClusters = 8;
  const uint32_t blocks = std::min(blocksPerMultiprocessor, kMostClusters);
  uint32_t clusters = model.processingClusters.empty() ? blocks * model.multiprocessors / clusterBlocks : 0;
  for (const uint32_t size : model.processingClusters)
    clusters += size >= clusterBlocks ? size * blocks / clusterBlocks : 0;
  return clusters;
}

}  // namespace heddle::device
