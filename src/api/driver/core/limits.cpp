#include "api/driver/core/limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/driver/core/system.h"

namespace heddle::driver {
namespace {

/// A limit that the device heeds. A value is brought into its range, and rounded up.
struct HeededLimit {
  CUlimit name;
  device::Limit limit;
  uint64_t least, most, unit;
};

constexpr HeededLimit kHeededLimits[] = {
    {CU_LIMIT_STACK_SIZE, device::Limit::StackBytes, 0, INT64_MAX, 16},
    {CU_LIMIT_PRINTF_FIFO_SIZE, device::Limit::PrintBytes, 512 << 10, INT64_MAX, 256},
    {CU_LIMIT_MALLOC_HEAP_SIZE, device::Limit::HeapBytes, 4 << 20, 17'681'179'680, 64 << 10},
    {CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, device::Limit::PendingLaunches, 32, INT64_MAX, 1},
};

constexpr size_t kLargestFetchBytes = 128;

const HeededLimit* heededLimit(CUlimit name) {
  const HeededLimit* found = std::ranges::find(kHeededLimits, name, &HeededLimit::name);
  return found != std::end(kHeededLimits) ? found : nullptr;
}

size_t persistingUnit() { return model().persistingL2Bytes / 10; }

Status checkHinted(CUlimit limit) {
  if (limit >= CU_LIMIT_MAX) return invalidValue("there is no such limit");
  const bool exists = limit == CU_LIMIT_MAX_L2_FETCH_GRANULARITY ||
                      (limit == CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH && model().major < 9) ||
                      (limit == CU_LIMIT_PERSISTING_L2_CACHE_SIZE && persistingUnit() != 0);
  return exists ? Status()
                : failure(CUDA_ERROR_UNSUPPORTED_LIMIT, fmt::format("the {} has no such limit", model().name));
}

}  // namespace

Result<size_t> limitOf(Context& context, CUlimit limit) {
  if (const HeededLimit* heeded = heededLimit(limit)) return context.device().limit(heeded->limit);
  HEDDLE_TRY(checkHinted(limit));
  if (limit == CU_LIMIT_PERSISTING_L2_CACHE_SIZE) return context.hints.persistingTenths * persistingUnit();
  return (limit == CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH ? context.hints.syncDepth : context.hints.fetchGranularity).load();
}

Status setLimit(Context& context, CUlimit limit, size_t value) {
  if (const HeededLimit* heeded = heededLimit(limit)) {
    const uint64_t rounded = device::roundUp(std::clamp(value, heeded->least, heeded->most), heeded->unit);
    return context.device().setLimit(heeded->limit, std::min(rounded, heeded->most));
  }
  HEDDLE_TRY(checkHinted(limit));
  if (limit == CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH) {
    context.hints.syncDepth = value;
  } else if (limit == CU_LIMIT_MAX_L2_FETCH_GRANULARITY) {
    if (value > kLargestFetchBytes) return invalidValue("L2 fetches at most 128 bytes at a time");
    context.hints.fetchGranularity = value;
  } else {
    if (value > model().persistingL2Bytes)
      return invalidValue(fmt::format("at most {} bytes may persist in L2", model().persistingL2Bytes));
    context.hints.persistingTenths = device::roundUp(value, persistingUnit()) / persistingUnit();
  }
  return {};
}

}  // namespace heddle::driver
