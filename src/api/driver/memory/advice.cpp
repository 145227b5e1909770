#include "api/driver/memory/advice.h"

#include <map>
#include <mutex>

#include "api/driver/core/object.h"

namespace heddle::driver {
namespace {

constexpr uint64_t kPageBytes = 4096;

/// By the first page of a run. A run lasts until the next one.
using Runs = std::map<uint64_t, Advice>;

struct AdviceTable {
  std::mutex mutex;
  std::map<uint64_t, Runs> byAllocation;
};

Runs::iterator splitAt(Runs& runs, uint64_t page) {
  return runs.emplace(page, std::prev(runs.upper_bound(page))->second).first;
}

}  // namespace

Status changeAdvice(DeviceAddress start, uint64_t bytes, const std::function<void(Advice&)>& change) {
  const auto allocation = memory().find(start);
  if (!allocation || allocation->kind != device::MemoryKind::Managed) return invalidValue("the memory is not managed");
  const uint64_t offset = start - allocation->address;
  if (bytes == 0 || bytes > device::roundUp(allocation->bytes, kPageBytes) - offset) {
    return invalidValue("the range is empty, or leaves its allocation");
  }
  auto& table = immortal<AdviceTable>();
  const std::scoped_lock lock(table.mutex);
  Runs& runs = table.byAllocation.try_emplace(allocation->id, Runs{{0, {}}}).first->second;
  const auto end = splitAt(runs, (start.value() + bytes - 1) / kPageBytes + 1);
  for (auto run = splitAt(runs, start.value() / kPageBytes); run != end; ++run) change(run->second);
  return {};
}

Result<Advice> commonAdvice(DeviceAddress start, uint64_t bytes) {
  std::optional<Advice> common;
  HEDDLE_TRY(changeAdvice(start, bytes, [&](const Advice& run) {
    if (!common) common = run;
    common->isReadMostly &= run.isReadMostly;
    common->accessedBy &= run.accessedBy;
    if (common->preferred != run.preferred) common->preferred = CU_DEVICE_INVALID;
    if (common->lastPrefetch != run.lastPrefetch) common->lastPrefetch = CU_DEVICE_INVALID;
  }));
  return *common;
}

void forgetAdvice(const device::Allocation& allocation) {
  auto& table = immortal<AdviceTable>();
  const std::scoped_lock lock(table.mutex);
  table.byAllocation.erase(allocation.id);
}

}  // namespace heddle::driver
