// Virtual memory management: reservations are slabs of the arena, and physical memory is a memory file that they show.

#include <algorithm>
#include <bit>
#include <vector>

#include "abi/result.h"
#include "device/memory/memory_state.h"

namespace heddle::device {
namespace {

bool isWholeSlabs(uint64_t bytes) { return bytes > 0 && bytes % kSlabBytes == 0; }

Error badGranularity() { return failure(CUDA_ERROR_INVALID_VALUE, "sizes and addresses must be multiples of 2 MiB"); }

os::Protection protectionFor(Access access) {
  if (access == Access::None) return os::Protection::None;
  return access == Access::Read ? os::Protection::Read : os::Protection::ReadWrite;
}

}  // namespace

std::shared_ptr<PhysicalMemory> adoptFile(int file, uint64_t bytes, int ordinal) {
  return {new PhysicalMemory{file, bytes, ordinal}, [](const PhysicalMemory* physical) {
            os::closeFile(physical->file);
            delete physical;
          }};
}

Result<DeviceAddress> Memory::reserve(int ordinal, uint64_t bytes, uint64_t alignment, DeviceAddress wanted) {
  if (!isWholeSlabs(bytes) || wanted.value() % kSlabBytes != 0) return badGranularity();
  if (std::popcount(alignment) > 1) return failure(CUDA_ERROR_INVALID_VALUE, "the alignment is not a power of two");
  alignment = std::max(alignment, kSlabBytes);
  const std::lock_guard lock(state_->mutex);
  uint64_t start = wanted.value() & ~Arena::kDeviceBits;
  if (start % alignment != 0 || !arena_->takeAt(start, bytes)) start = arena_->take(bytes, alignment);
  if (start == 0) return failure(CUDA_ERROR_OUT_OF_MEMORY, "there is no room for so large a range of addresses");
  state_->reservations[start] = bytes;
  Arena::clear(start, bytes, os::Protection::None);
  return DeviceAddress(start | Arena::deviceBit(ordinal));
}

Status Memory::unreserve(DeviceAddress address, uint64_t bytes) {
  const std::lock_guard lock(state_->mutex);
  const auto reservation = state_->reservations.find(state_->keyOf(address));
  if (reservation == state_->reservations.end() || reservation->second != bytes) {
    return failure(CUDA_ERROR_INVALID_VALUE, "no reservation has this address and size");
  }
  if (state_->overlapsAny(reservation->first, bytes))
    return failure(CUDA_ERROR_INVALID_VALUE, "part of the range is still mapped");
  arena_->giveBack(reservation->first, bytes);
  state_->reservations.erase(reservation);
  return {};
}

Result<std::shared_ptr<PhysicalMemory>> Memory::createPhysical(int ordinal, uint64_t bytes) {
  if (!isWholeSlabs(bytes)) return badGranularity();
  HEDDLE_LET(charged, charge(ordinal, bytes));
  const int file = createMemoryFile(bytes);
  if (file < 0)
    return failure(CUDA_ERROR_OUT_OF_MEMORY, "a memory file could not be made; raise the limit of `ulimit -n`");
  state_->isShared = true;
  const auto physical = adoptFile(file, bytes, ordinal);
  return std::shared_ptr<PhysicalMemory>(physical.get(), [physical, charged](const PhysicalMemory*) {});
}

Result<std::shared_ptr<PhysicalMemory>> Memory::importPhysical(int ordinal, int file) {
  const std::optional<os::OpenFile> facts = os::describe(file);
  if (!facts || !isWholeSlabs(facts->bytes)) {
    return failure(CUDA_ERROR_INVALID_VALUE, "the descriptor is not one of exported device memory");
  }
  const int copy = os::duplicate(file);
  if (copy < 0) return failure(CUDA_ERROR_OPERATING_SYSTEM, "the process has too many open files");
  state_->isShared = true;
  return adoptFile(copy, facts->bytes, ordinal);
}

Status Memory::map(DeviceAddress address, std::shared_ptr<PhysicalMemory> physical) {
  if (address.value() % kSlabBytes != 0) return badGranularity();
  const uint64_t bytes = physical->bytes;
  const std::lock_guard lock(state_->mutex);
  const uint64_t start = state_->keyOf(address);
  uint64_t reservedUpTo = start;
  for (const auto [first, size] : state_->reservations) {
    if (reservedUpTo - first < size) reservedUpTo = first + size;
  }
  if (reservedUpTo < start + bytes) return failure(CUDA_ERROR_INVALID_VALUE, "the range is not reserved");
  if (state_->overlapsAny(start, bytes))
    return failure(CUDA_ERROR_INVALID_VALUE, "part of the range is mapped already");
  if (!Arena::mapFile(start, bytes, physical->file, 0)) return state_->outOfMemory(bytes, physical->ordinal);
  os::protect(Arena::locate(address), bytes, os::Protection::None);
  state_->add({.address = address,
               .bytes = bytes,
               .kind = MemoryKind::Mapped,
               .ordinal = physical->ordinal,
               .access = Access::None});
  state_->files[start] = std::move(physical);
  return {};
}

Status Memory::unmap(DeviceAddress address, uint64_t bytes) {
  const std::lock_guard lock(state_->mutex);
  std::vector<Allocation> mappings;
  if (!isWholeSlabs(bytes) || address.value() % kSlabBytes != 0) return badGranularity();
  for (uint64_t done = 0; done < bytes;) {
    const Allocation* mapping = state_->holding(address + done);
    const bool isWhole = mapping != nullptr && mapping->address == address + done && mapping->bytes <= bytes - done;
    if (!reservationAt(address + done) || (mapping != nullptr && !isWhole)) {
      return failure(CUDA_ERROR_INVALID_VALUE, "the range is not reserved, or holds only part of a mapping");
    }
    if (isWhole) mappings.push_back(*mapping);
    done += isWhole ? mapping->bytes : kSlabBytes;
  }
  for (const Allocation& mapping : mappings) state_->remove(mapping);
  return {};
}

Status Memory::setAccess(DeviceAddress address, Access ofDevices, Access ofHost) {
  const std::lock_guard lock(state_->mutex);
  const uint64_t start = state_->keyOf(address);
  Allocation& mapping = state_->allocations.at(start);
  if (ofHost != Access::None && !state_->hostViews.contains(start)) {
    if (os::mapFile(state_->files.at(start)->file, 0, mapping.bytes, os::Placement::at(address.pointer())) == nullptr)
      return failure(CUDA_ERROR_NOT_SUPPORTED, "host code cannot be given this address; reserve it on device 0");
    state_->hostViews.insert(start);
  }
  if (state_->hostViews.contains(start)) os::protect(address.pointer(), mapping.bytes, protectionFor(ofHost));
  os::protect(Arena::locate(address), mapping.bytes, protectionFor(mapping.access = ofDevices));
  return {};
}

std::optional<std::pair<uint64_t, uint64_t>> Memory::reservationAt(DeviceAddress address) const {
  const std::lock_guard lock(state_->mutex);
  const uint64_t place = state_->keyOf(address);
  const auto after = state_->reservations.upper_bound(place);
  if (after == state_->reservations.begin() || place - std::prev(after)->first >= std::prev(after)->second)
    return std::nullopt;
  return *std::prev(after);
}

std::shared_ptr<PhysicalMemory> Memory::physicalAt(DeviceAddress address) const {
  const std::lock_guard lock(state_->mutex);
  const Allocation* mapping = state_->holding(address);
  if (mapping == nullptr || mapping->kind != MemoryKind::Mapped) return nullptr;
  return state_->files.at(state_->keyOf(mapping->address));
}

}  // namespace heddle::device
