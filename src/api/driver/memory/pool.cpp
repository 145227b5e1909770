#include "api/driver/memory/pool.h"

#include "api/driver/graph/capture.h"
#include "device/memory/slabs.h"
#include "device/observe/timing.h"

namespace heddle::driver {
namespace {

struct Pools {
  using Key = std::pair<CUdevice, CUmemAllocationType>;

  std::mutex mutex;
  std::map<Key, Pool*> defaults;
  std::map<Key, CUmemoryPool> chosen;
  struct Owned {
    std::shared_ptr<Pool> pool;
    uint64_t bytes;
  };
  std::map<DeviceAddress, Owned> owners;
};

Result<Pools::Key> keyOf(const CUmemLocation& location, CUmemAllocationType type) {
  if (type != CU_MEM_ALLOCATION_TYPE_PINNED && type != CU_MEM_ALLOCATION_TYPE_MANAGED) {
    return invalidValue("a pool's memory is pinned or managed");
  }
  if (type == CU_MEM_ALLOCATION_TYPE_MANAGED && location.type == CU_MEM_LOCATION_TYPE_NONE) {
    return Pools::Key{CU_DEVICE_INVALID, type};
  }
  HEDDLE_LET(home, deviceAt(location));
  return Pools::Key{home, type};
}

device::Allocation partOf(device::Allocation chunk, DeviceAddress start, uint64_t bytes) {
  chunk.address = start;
  chunk.bytes = bytes;
  return chunk;
}

}  // namespace

Status Gauge::resetPeak(const void* value) {
  if (*static_cast<const cuuint64_t*>(value) != 0) return invalidValue("a high-water mark can only be set to 0");
  peak = now;
  return {};
}

Pool::Pool(const CUmemPoolProps& properties, CUdevice home, Origin origin)
    : properties_(properties), home_(home), origin_(origin) {
  policies_ = {{CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES, 1},
               {CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC, 1},
               {CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, 1}};
  access_[home] = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
}

Result<Pool*> Pool::createFrom(const CUmemPoolProps& properties) {
  HEDDLE_LET(key, keyOf(properties.location, properties.allocType));
  if ((properties.handleTypes & ~CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) != 0) {
    return notSupported("sharing by any handle but a file descriptor");
  }
  return &create(properties, key.first, Origin::Created);
}

Result<Pool*> Pool::defaultAt(const CUmemLocation& location, CUmemAllocationType type) {
  HEDDLE_LET(key, keyOf(location, type));
  auto& pools = immortal<Pools>();
  const std::scoped_lock lock(pools.mutex);
  Pool*& pool = pools.defaults[key];
  if (pool == nullptr)
    pool = &create(CUmemPoolProps{.allocType = type, .location = location}, key.first, Origin::Default);
  return pool;
}

Result<Pool*> Pool::currentAt(const CUmemLocation& location, CUmemAllocationType type) {
  HEDDLE_LET(key, keyOf(location, type));
  auto& pools = immortal<Pools>();
  std::unique_lock lock(pools.mutex);
  if (Pool* pool = tryFind(pools.chosen[key])) return pool;
  lock.unlock();
  return defaultAt(location, type);
}

Status Pool::setCurrentAt(const CUmemLocation& location, CUmemAllocationType type, Pool& pool) {
  HEDDLE_LET(key, keyOf(location, type));
  if (key != Pools::Key{pool.home_, pool.properties_.allocType}) return invalidValue("the pool's memory is elsewhere");
  auto& pools = immortal<Pools>();
  const std::scoped_lock lock(pools.mutex);
  pools.chosen[key] = pool.handle();
  return {};
}

std::shared_ptr<Pool> Pool::of(DeviceAddress start) {
  auto& pools = immortal<Pools>();
  const std::scoped_lock lock(pools.mutex);
  const auto found = pools.owners.find(start);
  return found != pools.owners.end() ? found->second.pool : nullptr;
}

device::Allocation Pool::narrow(const device::Allocation& allocation, DeviceAddress address) {
  if (!allocation.isInternal) return allocation;
  auto& pools = immortal<Pools>();
  const std::scoped_lock lock(pools.mutex);
  const auto above = pools.owners.upper_bound(address);
  if (above == pools.owners.begin()) return allocation;
  const auto& [start, owned] = *std::prev(above);
  return address - start < owned.bytes ? partOf(allocation, start, owned.bytes) : allocation;
}

Status Pool::close() {
  if (origin_ == Origin::Default) return invalidValue("a default pool cannot be destroyed");
  std::unique_lock lock(mutex_);
  threshold_ = 0;
  releaseAbove(0);
  lock.unlock();
  retire();
  return {};
}

/// Tools and other processes know memory by its allocations, so for them each block is a chunk.
PoolSpace::Fit Pool::fit() const {
  const bool isSeen = device::observer() != nullptr || properties_.handleTypes != CU_MEM_HANDLE_TYPE_NONE;
  return isSeen ? PoolSpace::Fit::Whole : PoolSpace::Fit::Cut;
}

Result<PoolSpace::Range> Pool::takeRange(const Stream& stream, uint64_t bytes) {
  // To the checker a stale pointer should not look like a new one, so there a block is reused only for want of memory.
  if (device::observerNeeds().isolation && !device::isOnGpuClock()) {
    if (Result<PoolSpace::Range> fresh = takeFromNewChunk(bytes)) return fresh;
  }
  if (std::optional<PoolSpace::Range> range = space_.take(bytes, stream.id(), fit())) return *range;
  return takeFromNewChunk(bytes);
}

Result<PoolSpace::Range> Pool::takeFromNewChunk(uint64_t bytes) {
  using enum device::MemoryKind;
  const bool isManaged = properties_.allocType == CU_MEM_ALLOCATION_TYPE_MANAGED;
  const device::MemoryKind kind = isManaged ? Managed : home_ == CU_DEVICE_CPU ? Pinned : Device;
  // The chunks that are all free have not served this request.
  releaseAbove(0);
  const bool cuts = fit() == PoolSpace::Fit::Cut;
  HEDDLE_LET(chunk, memory().allocateInternal(std::max(home_, 0), kind,
                                              cuts ? device::roundUp(bytes, kPoolGranuleBytes) : bytes));
  reserved_.add(chunk->bytes);
  const uint64_t start = chunk->address.value(),
                 taken = cuts ? device::roundUp(bytes, device::kAllocationAlignment) : bytes;
  if (taken < chunk->bytes) space_.add({chunk, start + taken, chunk->bytes - taken}, {});
  return PoolSpace::Range{chunk, start, taken};
}

Result<DeviceAddress> Pool::allocate(Stream& stream, uint64_t bytes) {
  if (origin_ == Origin::Imported) return invalidValue("an imported pool cannot allocate");
  if (bytes > INT64_MAX) return failure(CUDA_ERROR_OUT_OF_MEMORY, "no memory is so large");
  std::unique_lock lock(mutex_);
  if (properties_.maxSize != 0 && bytes > device::roundUp(properties_.maxSize, kPoolGranuleBytes) - used_.now) {
    return failure(CUDA_ERROR_OUT_OF_MEMORY, "the pool would grow beyond its maxSize");
  }
  Result<PoolSpace::Range> range = takeRange(stream, bytes);
  if (!range && space_.hasQueuedFrees() && bytes <= model().memoryBytes && !anyCaptureIsOpen()) {
    // A GPU would make the stream wait for those frees.
    lock.unlock();
    Context::drainAll();
    lock.lock();
    range = takeRange(stream, bytes);
  }
  HEDDLE_TRY(range);
  const DeviceAddress start(range->start);
  busy_[start] = {*range, bytes};
  if (device::observer() != nullptr) device::observer()->onLend(partOf(*range->chunk, start, bytes));
  used_.add(bytes);
  {
    auto& pools = immortal<Pools>();
    const std::scoped_lock ownersLock(pools.mutex);
    pools.owners[start] = {share(), bytes};
  }
  lock.unlock();
  if (device::Observer* tool = device::observer()) tool->onLendInOrder(start, stream.queue());
  return start;
}

void Pool::free(DeviceAddress start, Stream* stream) {
  if (device::Observer* tool = device::observer())
    tool->onReturn(start, stream != nullptr ? &stream->queue() : nullptr);
  auto& pools = immortal<Pools>();
  std::unique_lock lock(mutex_);
  auto entry = busy_.extract(start);
  if (entry.empty()) return;  // Another thread has freed it too.
  {
    const std::scoped_lock ownersLock(pools.mutex);
    pools.owners.erase(start);
  }
  used_.subtract(entry.mapped().bytes);
  const PoolSpace::Ticket ticket =
      stream != nullptr ? PoolSpace::Ticket{stream->id(), ++lastTicket_} : PoolSpace::Ticket();
  space_.add(std::move(entry.mapped().range), ticket);
  if (stream == nullptr) return releaseAbove(threshold_);
  lock.unlock();
  stream->queue().call([pool = share(), ticket] {
    const std::scoped_lock inOrder(pool->mutex_);
    pool->space_.settle(ticket);
    pool->releaseAbove(pool->threshold_);
  });
}

void Pool::releaseAbove(uint64_t bytes) {
  for (uint64_t dropped = 0; reserved_.now > bytes && (dropped = space_.dropChunk()) != 0;) reserved_.subtract(dropped);
}

void Pool::trimTo(uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  releaseAbove(bytes);
}

Status Pool::attribute(CUmemPool_attribute attribute, void* value) {
  const std::scoped_lock lock(mutex_);
  switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
      return answerAs<cuuint64_t>(value, threshold_);
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT:
      return answerAs<cuuint64_t>(value, reserved_.now);
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
      return answerAs<cuuint64_t>(value, reserved_.peak);
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT:
      return answerAs<cuuint64_t>(value, used_.now);
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH:
      return answerAs<cuuint64_t>(value, used_.peak);
    default:
      if (!policies_.contains(attribute)) return invalidValue("pools have no such attribute");
      return answerAs<int>(value, policies_[attribute]);
  }
}

Status Pool::setAttribute(CUmemPool_attribute attribute, const void* value) {
  HEDDLE_NEED(value);
  const std::scoped_lock lock(mutex_);
  switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
      threshold_ = *static_cast<const cuuint64_t*>(value);
      return {};
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
      return reserved_.resetPeak(value);
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH:
      return used_.resetPeak(value);
    default:
      if (!policies_.contains(attribute)) return invalidValue("the attribute cannot be set");
      policies_[attribute] = *static_cast<const int*>(value);
      return {};
  }
}

Result<CUmemAccess_flags> Pool::access(const CUmemLocation& location) {
  HEDDLE_LET(user, deviceAt(location));
  const std::scoped_lock lock(mutex_);
  return access_[user];
}

Status Pool::setAccess(const CUmemAccessDesc& access) {
  HEDDLE_LET(user, deviceAt(access.location));
  if (user == home_ && access.flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE) {
    return failure(CUDA_ERROR_INVALID_DEVICE, "a pool is always open to its own device");
  }
  if (access.flags != CU_MEM_ACCESS_FLAGS_PROT_NONE && home_ >= 0 && user >= 0) Context::shareMemory(home_, user);
  const std::scoped_lock lock(mutex_);
  access_[user] = access.flags;
  return {};
}

}  // namespace heddle::driver
