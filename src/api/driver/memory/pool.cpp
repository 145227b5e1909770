#include "api/driver/memory/pool.h"

#include "device/observe/observer.h"

namespace heddle::driver {
namespace {

struct Pools {
  using Key = std::pair<CUdevice, CUmemAllocationType>;

  std::mutex mutex;
  std::map<Key, Pool*> defaults;
  std::map<Key, CUmemoryPool> chosen;
  std::map<DeviceAddress, std::shared_ptr<Pool>> owners;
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
  return found != pools.owners.end() ? found->second : nullptr;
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

Result<Pool::Block> Pool::takeBlock(const Stream& stream, uint64_t bytes) {
  // To the checker a stale pointer should not look like a new one, so there a block is reused only for want of memory.
  if (device::observerNeeds().isolation) {
    releaseAbove(0);
    if (Result<Block> block = newBlock(bytes)) return block;
  }
  for (auto [idle, end] = idle_.equal_range(bytes); idle != end; ++idle) {
    if (idle->second.stream == 0 || idle->second.stream == stream.id()) return idle_.extract(idle).mapped().block;
  }
  return newBlock(bytes);
}

Result<Pool::Block> Pool::newBlock(uint64_t bytes) {
  using enum device::MemoryKind;
  const bool isManaged = properties_.allocType == CU_MEM_ALLOCATION_TYPE_MANAGED;
  const device::MemoryKind kind = isManaged ? Managed : home_ == CU_DEVICE_CPU ? Pinned : Device;
  Result<Block> block = memory().allocateInternal(std::max(home_, 0), kind, bytes);
  if (!block) {
    releaseAbove(0);
    block = memory().allocateInternal(std::max(home_, 0), kind, bytes);
  }
  if (block) reserved_.add(bytes);
  return block;
}

Result<DeviceAddress> Pool::allocate(Stream& stream, uint64_t bytes) {
  if (origin_ == Origin::Imported) return invalidValue("an imported pool cannot allocate");
  const std::scoped_lock lock(mutex_);
  if (properties_.maxSize != 0 && bytes > device::roundUp(properties_.maxSize, device::kSlabBytes) - used_.now) {
    return failure(CUDA_ERROR_OUT_OF_MEMORY, "the pool would grow beyond its maxSize");
  }
  HEDDLE_LET(block, takeBlock(stream, bytes));
  busy_[block->address] = block;
  if (device::observer() != nullptr) device::observer()->onLend(*block);
  used_.add(bytes);
  auto& pools = immortal<Pools>();
  const std::scoped_lock ownersLock(pools.mutex);
  pools.owners[block->address] = share();
  return block->address;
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
  const uint64_t bytes = entry.mapped()->bytes, ticket = ++lastTicket_;
  used_.subtract(bytes);
  idle_.emplace(bytes, IdleBlock{std::move(entry.mapped()), stream != nullptr ? stream->id() : 0, ticket});
  if (stream == nullptr) return releaseAbove(threshold_);
  lock.unlock();
  stream->queue().call([pool = share(), bytes, ticket] { pool->settle(bytes, ticket); });
}

void Pool::settle(uint64_t bytes, uint64_t ticket) {
  const std::scoped_lock lock(mutex_);
  for (auto [idle, end] = idle_.equal_range(bytes); idle != end; ++idle) {
    if (idle->second.ticket == ticket) idle->second.stream = 0;
  }
  releaseAbove(threshold_);
}

void Pool::releaseAbove(uint64_t bytes) {
  for (auto idle = idle_.begin(); idle != idle_.end() && reserved_.now > bytes;) {
    if (idle->second.stream != 0) {
      ++idle;
      continue;
    }
    reserved_.subtract(idle->first);
    idle = idle_.erase(idle);
  }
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
