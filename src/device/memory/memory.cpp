#include "device/memory/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "abi/result.h"
#include "device/device.h"
#include "device/memory/memory_state.h"
#include "device/observe/debugger.h"
#include "device/observe/observer.h"
#include "support/hash.h"

namespace heddle::device {
namespace {

/// No program has memory below this.
constexpr uint64_t kLowestAddress = 4096;

Error invalid(std::string message) { return failure(CUDA_ERROR_INVALID_VALUE, std::move(message)); }

Error lacksAccess(const Allocation& allocation) {
  const bool isClosed = allocation.access == Access::None;
  return invalid(fmt::format("the memory at {:#x} {}", allocation.address.value(),
                             isClosed ? "is mapped, but cuMemSetAccess has not opened it" : "is read-only"));
}

/// A spare slab follows, so that the checker sees an overrun as one.
uint64_t unchargedSpan(uint64_t bytes) { return roundUp(bytes, kSlabBytes) + kSlabBytes; }

}  // namespace

const Allocation* Memory::State::holding(DeviceAddress address) const {
  auto after = allocations.upper_bound(keyOf(address));
  if (after == allocations.begin()) return nullptr;
  const Allocation& allocation = (--after)->second;
  return address - allocation.address < allocation.bytes ? &allocation : nullptr;
}

bool Memory::State::overlapsAny(uint64_t start, uint64_t bytes) const {
  auto after = allocations.lower_bound(start + bytes);
  if (after == allocations.begin()) return false;
  --after;
  return after->first + after->second.bytes > start;
}

bool Memory::State::isHuge(const Allocation& allocation) const {
  // Mappings may lie side by side.
  return (allocation.kind == MemoryKind::Mapped ? allocatedBytes.load() : allocation.bytes) > UINT32_MAX;
}

Error Memory::State::outOfMemory(uint64_t bytes, int ordinal) const {
  return failure(CUDA_ERROR_OUT_OF_MEMORY,
                 fmt::format("{} bytes do not fit: the device has {} MiB free, and this machine can back about {} MiB",
                             bytes, (model.memoryBytes - deviceBytes[ordinal]) >> 20, slabs.bytesLeft() >> 20));
}

Result<Allocation> Memory::State::allocate(Allocation wanted) {
  if (wanted.bytes == 0) return invalid("the size is 0 bytes");
  const bool isOnDevice = wanted.kind == MemoryKind::Device;
  const uint64_t most = isOnDevice ? model.memoryBytes - deviceBytes[wanted.ordinal] : INT64_MAX;
  // A slab is exported whole, so it holds the memory of one device only.
  const int pool = isOnDevice ? wanted.ordinal : -1;
  uint64_t start = 0;
  if (wanted.bytes <= most) {
    start = observerNeeds().isolation ? isolation.take(wanted.bytes, pool) : slabs.take(wanted.bytes, pool);
  }
  if (start == 0) return outOfMemory(wanted.bytes, wanted.ordinal);
  wanted.address = DeviceAddress(isOnDevice && !isDebugged() ? start | Arena::deviceBit(wanted.ordinal) : start);
  return add(wanted);
}

const Allocation& Memory::State::add(Allocation allocation) {
  allocation.id = nextId++;
  allocatedBytes += allocation.bytes;
  if (isHuge(allocation)) hasHadHuge = true;
  if (allocation.kind == MemoryKind::Registered) {
    lowestRegistered = std::min(lowestRegistered.load(), allocation.address.value());
  }
  if (allocation.kind == MemoryKind::Device && allocation.isCharged)
    deviceBytes[allocation.ordinal] += allocation.bytes;
  if (observer() != nullptr) observer()->onAllocate(allocation);
  return allocations[keyOf(allocation.address)] = allocation;
}

void Memory::State::remove(Allocation allocation) {
  const uint64_t start = keyOf(allocation.address), slab = start - start % kSlabBytes;
  if (observer() != nullptr) observer()->onFree(allocation);
  allocations.erase(start);
  allocatedBytes -= allocation.bytes;
  if (!allocation.isCharged) return arena.giveBack(start, unchargedSpan(allocation.bytes));
  switch (allocation.kind) {
    case MemoryKind::Device:
      deviceBytes[allocation.ordinal] -= allocation.bytes;
      [[fallthrough]];
    case MemoryKind::Managed:
    case MemoryKind::Pinned:
      if (isolation.holds(start) ? isolation.giveBack(start) : slabs.giveBack(start, allocation.bytes))
        files.erase(slab);
      break;
    case MemoryKind::Registered:
      ++unregistrations;
      break;
    case MemoryKind::Mapped:
      Arena::clear(start, allocation.bytes, os::Protection::None);
      if (hostViews.erase(start) != 0) os::unmap(allocation.address.pointer(), allocation.bytes);
      files.erase(slab);
      break;
    case MemoryKind::Imported:
      arena.giveBack(slab, files[slab]->bytes);
      files.erase(slab);
      break;
  }
}

std::shared_ptr<const Allocation> Memory::State::owned(const Allocation& allocation) {
  return {new Allocation(allocation), [this](const Allocation* ended) {
            const std::lock_guard lock(mutex);
            remove(*ended);
            delete ended;
          }};
}

Memory::Memory(const Settings& settings, std::unique_ptr<Arena> arena)
    : arena_(std::move(arena)), state_(std::make_unique<State>(settings, *arena_)) {}

Memory::~Memory() { state_->files.clear(); }

Result<DeviceAddress> Memory::allocate(const Device& owner, MemoryKind kind, uint64_t bytes, uint32_t flags) {
  const std::lock_guard lock(state_->mutex);
  const auto made =
      state_->allocate({.bytes = bytes, .kind = kind, .owner = &owner, .ordinal = owner.ordinal(), .flags = flags});
  if (!made) return made.error();
  return made->address;
}

Result<std::shared_ptr<const Allocation>> Memory::allocateInternal(int ordinal, MemoryKind kind, uint64_t bytes) {
  const std::lock_guard lock(state_->mutex);
  const auto made = state_->allocate({.bytes = bytes, .kind = kind, .ordinal = ordinal, .isInternal = true});
  if (!made) return made.error();
  // Whole slabs come as zeros, and had better stay untouched.
  if (bytes < kSlabBytes) std::memset(Arena::locate(made->address), 0, bytes);
  return state_->owned(*made);
}

Result<std::shared_ptr<const Allocation>> Memory::allocateUncharged(int ordinal, uint64_t bytes) {
  const std::lock_guard lock(state_->mutex);
  const uint64_t start = bytes <= state_->model.memoryBytes ? arena_->take(unchargedSpan(bytes)) : 0;
  if (start == 0) return state_->outOfMemory(bytes, ordinal);
  const DeviceAddress address(isDebugged() ? start : start | Arena::deviceBit(ordinal));
  return state_->owned(
      state_->add({.address = address, .bytes = bytes, .ordinal = ordinal, .isInternal = true, .isCharged = false}));
}

Result<std::shared_ptr<void>> Memory::charge(int ordinal, uint64_t bytes) {
  const std::lock_guard lock(state_->mutex);
  if (bytes > state_->model.memoryBytes - state_->deviceBytes[ordinal] || !state_->slabs.commit(bytes)) {
    return state_->outOfMemory(bytes, ordinal);
  }
  state_->deviceBytes[ordinal] += bytes;
  return std::shared_ptr<void>(state_.get(), [ordinal, bytes](State* state) {
    const std::lock_guard lock(state->mutex);
    state->slabs.uncommit(bytes);
    state->deviceBytes[ordinal] -= bytes;
  });
}

Status Memory::free(DeviceAddress address) {
  const std::lock_guard lock(state_->mutex);
  const Allocation* allocation = state_->holding(address);
  if (allocation == nullptr || allocation->address != address || allocation->isInternal ||
      allocation->kind == MemoryKind::Registered || allocation->kind == MemoryKind::Mapped) {
    return invalid(fmt::format("{:#x} is not the start of an allocation that can be freed", address.value()));
  }
  state_->remove(*allocation);
  return {};
}

void Memory::freeAllOf(const Device& owner) {
  const std::lock_guard lock(state_->mutex);
  for (auto next = state_->allocations.begin(); next != state_->allocations.end();) {
    const Allocation& allocation = (next++)->second;
    if (allocation.owner == &owner) state_->remove(allocation);
  }
}

Status Memory::registerHost(const Device& owner, void* start, uint64_t bytes, uint32_t flags, Access access) {
  const DeviceAddress address(start);
  if (address.value() < kLowestAddress || bytes == 0 || bytes > ~address.value())
    return invalid("the range is null or empty");
  if (arena_->contains(address)) return invalid("the range is memory that CUDA allocated");
  const std::lock_guard lock(state_->mutex);
  if (state_->overlapsAny(address.value(), bytes)) {
    return failure(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "part of the range is registered already");
  }
  state_->isShared = true;
  state_->add({.address = address,
               .bytes = bytes,
               .kind = MemoryKind::Registered,
               .owner = &owner,
               .ordinal = owner.ordinal(),
               .flags = flags,
               .access = access});
  return {};
}

Status Memory::unregisterHost(void* start) {
  const std::lock_guard lock(state_->mutex);
  const Allocation* allocation = state_->holding(DeviceAddress(start));
  if (allocation == nullptr)
    return failure(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "no registered range starts at this address");
  if (allocation->kind != MemoryKind::Registered || allocation->address.pointer() != start) {
    return invalid("the address is not the start of a registered range");
  }
  state_->remove(*allocation);
  return {};
}

std::optional<Allocation> Memory::find(DeviceAddress address) const {
  const std::lock_guard lock(state_->mutex);
  const Allocation* allocation = state_->holding(address);
  return allocation != nullptr ? std::optional(*allocation) : std::nullopt;
}

std::optional<Allocation> Memory::findLocated(const void* located) const {
  const DeviceAddress address(located);
  const std::lock_guard lock(state_->mutex);
  auto after = state_->allocations.upper_bound(address.value());
  if (after == state_->allocations.begin()) return std::nullopt;
  const auto& [start, allocation] = *--after;
  return address.value() - start < allocation.bytes ? std::optional(allocation) : std::nullopt;
}

uint64_t Memory::hostViewBit() const { return state_->isolation.hostViewBit(); }

Result<std::byte*> Memory::resolve(DeviceAddress address, uint64_t bytes, Access access) const {
  if (address.value() < kLowestAddress) return invalid("the pointer is null");
  const std::lock_guard lock(state_->mutex);
  const Allocation* allocation = state_->holding(address);
  if (!arena_->contains(address)) {
    if (allocation != nullptr && allocation->access < access) return lacksAccess(*allocation);
    return static_cast<std::byte*>(address.pointer());
  }
  if (allocation == nullptr) return invalid(fmt::format("{:#x} is not in any allocation", address.value()));
  while (allocation->access >= access && bytes > allocation->address + allocation->bytes - address) {
    const Allocation* next = state_->holding(allocation->address + allocation->bytes);
    if (allocation->kind != MemoryKind::Mapped || next == nullptr || next->kind != MemoryKind::Mapped) {
      return invalid(fmt::format("{} bytes at {:#x} run past the end of an allocation of {} bytes", bytes,
                                 address.value(), allocation->bytes));
    }
    allocation = next;
  }
  if (allocation->access < access) return lacksAccess(*allocation);
  return Arena::locate(address);
}

Memory::Usage Memory::usage(int ordinal) const {
  const std::lock_guard lock(state_->mutex);
  const uint64_t total = state_->model.memoryBytes;
  return {std::min(total - state_->deviceBytes[ordinal], state_->slabs.bytesLeft()), total};
}

bool Memory::isRegistered(DeviceAddress address, uint64_t bytes) const {
  struct Range {
    uint64_t start, end, unregistrations;
  };
  thread_local std::array<Range, 4> recent = {};
  const uint64_t unregistrations = state_->unregistrations.load(std::memory_order_acquire);
  const auto covers = [&](const Range& range) {
    return address.value() >= range.start && address.value() < range.end && bytes <= range.end - address.value() &&
           range.unregistrations == unregistrations;
  };
  if (std::ranges::any_of(recent, covers)) return true;

  const auto allocation = find(address);
  if (!allocation || allocation->kind != MemoryKind::Registered) return false;
  std::shift_right(recent.begin(), recent.end(), 1);
  recent[0] = {allocation->address.value(), allocation->address.value() + allocation->bytes, unregistrations};
  return covers(recent[0]);
}

bool Memory::isWithinArenaReach(uint64_t word) const {
  const DeviceAddress address(word);
  if (!arena_->isNear(address)) {
    const bool isOffset = word + UINT32_MAX < uint64_t{2} * UINT32_MAX;
    return isOffset &&
           (static_cast<int64_t>(word) < 0 || word < state_->lowestRegistered.load(std::memory_order_relaxed));
  }
  if (!state_->hasHadHuge.load(std::memory_order_relaxed)) return true;
  const std::lock_guard lock(state_->mutex);
  // It may be the end of the allocation before.
  const Allocation *at = state_->holding(address), *before = state_->holding(DeviceAddress(word - 1));
  return at != nullptr && !state_->isHuge(*at) && (before == nullptr || !state_->isHuge(*before));
}

Memory::Footprint Memory::footprintOf(std::span<const std::byte> parameters) const {
  const std::lock_guard lock(state_->mutex);
  std::array<const Allocation*, 32> seen = {};
  size_t count = 0;
  Footprint footprint;
  for (; parameters.size() >= sizeof(DeviceAddress); parameters = parameters.subspan(sizeof(DeviceAddress))) {
    DeviceAddress address;
    std::memcpy(&address, parameters.data(), sizeof address);
    if (!arena_->contains(address) && address.value() < state_->lowestRegistered) continue;
    const Allocation* allocation = state_->holding(address);
    if (allocation == nullptr || count == seen.size() || std::ranges::find(seen, allocation) != seen.end()) continue;
    seen[count++] = allocation;
    footprint.bytes += allocation->bytes;
    if (allocation->bytes > kSlabBytes) footprint.bytesInLarge += allocation->bytes;
    footprint.isFar |= allocation->kind == MemoryKind::Registered || state_->isHuge(*allocation);
  }
  return footprint;
}

std::vector<Allocation> Memory::allocations() const {
  const std::lock_guard lock(state_->mutex);
  std::vector<Allocation> all;
  all.reserve(state_->allocations.size());
  for (const auto& [start, allocation] : state_->allocations) all.push_back(allocation);
  return all;
}

std::string Memory::digest() const {
  const std::lock_guard lock(state_->mutex);
  std::string digest = hashOf({});
  for (const auto& [start, allocation] : state_->allocations) {
    // Reading a file's holes would give them pages.
    if (allocation.kind == MemoryKind::Registered || state_->files.contains(start)) continue;
    digest = hashOf({digest, {static_cast<const char*>(DeviceAddress(start).pointer()), allocation.bytes}});
  }
  return digest;
}

bool Memory::isShared() const { return state_->isShared; }

}  // namespace heddle::device
