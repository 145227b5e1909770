#include "api/driver/memory/allocation.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/driver/graph/capture.h"
#include "api/driver/graph/graph_memory.h"
#include "api/driver/memory/advice.h"
#include "api/driver/memory/pool.h"
#include "device/observe/observer.h"
#include "device/queue/scheduler.h"

namespace heddle::driver {
namespace {

Result<device::Allocation> freeable(DeviceAddress start) {
  using enum device::MemoryKind;
  return allocationFrom(start, {Device, Managed, Imported}, "cuMemAlloc or cudaMalloc");
}

Status release(const device::Allocation& allocation) {
  if (allocation.kind == device::MemoryKind::Managed) forgetAdvice(allocation);
  return memory().free(allocation.address);
}

}  // namespace

Result<device::Allocation> allocationAt(DeviceAddress address) {
  if (const auto allocation = memory().find(address)) return Pool::narrow(*allocation, address);
  return invalidValue(fmt::format("{:#x} lies in no memory that CUDA knows", address.value()));
}

Result<device::Allocation> allocationFrom(DeviceAddress start, std::initializer_list<device::MemoryKind> kinds,
                                          const char* maker) {
  const auto allocation = memory().find(start);
  if (!allocation || allocation->isInternal || std::ranges::count(kinds, allocation->kind) == 0) {
    return invalidValue(fmt::format("{:#x} did not come from {}, or is freed already", start.value(), maker));
  }
  if (allocation->address != start) {
    return invalidValue(
        fmt::format("{:#x} is {} bytes into its allocation", start.value(), start - allocation->address));
  }
  return *allocation;
}

Status waitForUsers(Context& context, const device::Allocation& allocation) {
  HEDDLE_TRY(checkUnsafeCall());
  HEDDLE_TRY(context.device().synchronize());
  if (deviceCount() > 1 || allocation.owner != &context.device()) Context::drainAll();
  return {};
}

Status freeNow(Context& context, DeviceAddress start) {
  if (const auto pool = Pool::of(start)) {
    // A GPU does not wait here. Work that is still queued keeps the memory all the same.
    pool->free(start, platform().scheduler().isIdle() ? nullptr : &context.legacyStream());
    return {};
  }
  if (const auto ofGraph = GraphMemory::at(start.value())) {
    HEDDLE_TRY(context.device().synchronize());
    return ofGraph->endUse(nullptr);
  }
  HEDDLE_LET(allocation, freeable(start));
  HEDDLE_TRY(waitForUsers(context, allocation));
  return release(allocation);
}

Status freeInOrder(Stream& stream, DeviceAddress start) {
  if (!stream.isCapturing()) HEDDLE_TRY(stream.checkUnsafe());
  if (start.value() == 0) return {};
  if (device::observer() != nullptr) device::observer()->onFreeRequest(start);
  if (auto ofGraph = GraphMemory::at(start.value())) return stream.submit(GraphFree{std::move(ofGraph)});
  if (stream.isCapturing()) return invalidValue("a graph can only free what a graph has allocated");
  if (const auto pool = Pool::of(start)) {
    pool->free(start, &stream);
    return {};
  }
  HEDDLE_LET(allocation, freeable(start));
  if (allocation.kind == device::MemoryKind::Managed) {
    return failure(CUDA_ERROR_NOT_SUPPORTED, "CUDA cannot free managed memory in stream order; call cudaFree");
  }
  if (device::observer() != nullptr) device::observer()->onReturn(start, &stream.queue());
  stream.queue().call([allocation] {
    const auto now = memory().find(allocation.address);
    if (now && now->id == allocation.id) (void)release(allocation);  // Unless the program has freed it twice.
  });
  return {};
}

}  // namespace heddle::driver
