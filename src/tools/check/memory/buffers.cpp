#include "tools/check/memory/buffers.h"

#include "device/platform.h"

namespace heddle::check {
namespace {

findings::Storage storageOf(device::MemoryKind kind) {
  using enum device::MemoryKind;
  if (kind == Managed) return findings::Storage::Managed;
  return kind == Pinned || kind == Registered ? findings::Storage::Pinned : findings::Storage::Device;
}

/// A kernel that still runs keeps what it points into.
void dropShadows(Buffer& buffer) {
  const std::lock_guard lock(buffer.mutex);
  buffer.mayLeak = false;
  if (buffer.kernels != 0) return;
  std::destroy_at(&buffer.cells);
  std::construct_at(&buffer.cells);
  std::destroy_at(&buffer.written);
  std::construct_at(&buffer.written, buffer.bytes(), true);
  buffer.lastWriter = nullptr;
}

}  // namespace

Buffer::Buffer(const device::Allocation& allocation, bool startsWritten)
    : allocation(allocation),
      object{.storage = storageOf(allocation.kind), .bytes = allocation.bytes},
      written(allocation.bytes, startsWritten) {}

bool Buffer::hasHostView() const { return isForHost() && Buffers::located(address()) != address(); }

findings::Object Buffer::described() {
  const std::lock_guard lock(mutex);
  return object;
}

uint64_t Buffers::located(uint64_t address) {
  static const device::Arena& arena = (*device::Platform::get())->memory().arena();
  return arena.contains(device::DeviceAddress(address)) ? address & ~device::Arena::kDeviceBits : address;
}

void Buffers::add(BufferPointer buffer) {
  const uint64_t start = located(buffer->address()), end = start + std::max<uint64_t>(buffer->bytes(), 1);
  const std::lock_guard lock(mutex_);
  const bool isBlock = buffer->object.storage == findings::Storage::Heap;
  for (Map* map : {&heapBlocks_, &allocations_}) {
    auto first = map->lower_bound(start);
    if (first != map->begin() && std::prev(first)->first + std::prev(first)->second->bytes() > start) --first;
    map->erase(first, map->lower_bound(end));
    if (isBlock) break;
  }
  if (const BufferPointer heap = isBlock ? find(allocations_, start, 0) : nullptr) heap->isHeap = true;
  (isBlock ? heapBlocks_ : allocations_)[start] = std::move(buffer);
}

BufferPointer Buffers::markFreed(uint64_t address) {
  const uint64_t start = located(address);
  const std::lock_guard lock(mutex_);
  const auto found = allocations_.find(start);
  if (found == allocations_.end() || found->second->isFreed.exchange(true)) return nullptr;
  const BufferPointer buffer = found->second;
  dropShadows(*buffer);
  if (buffer->isHeap)
    heapBlocks_.erase(heapBlocks_.lower_bound(start), heapBlocks_.lower_bound(start + buffer->bytes()));
  // It is ordinary host memory again.
  if (buffer->allocation.kind == device::MemoryKind::Registered) allocations_.erase(found);
  return buffer;
}

BufferPointer Buffers::find(const Map& map, uint64_t address, uint64_t reach) {
  const auto after = map.upper_bound(address);
  const uint64_t ahead = after != map.end() ? after->first - address : UINT64_MAX;
  uint64_t behind = UINT64_MAX;
  if (after != map.begin()) {
    const auto& [start, buffer] = *std::prev(after);
    behind = address - start < buffer->bytes() ? 0 : address - start - buffer->bytes() + 1;
  }
  if (std::min(behind, ahead) > reach) return nullptr;
  // Overruns are far more common than underruns.
  const bool isBehind = behind <= reach && (ahead > 64 || behind <= ahead);
  return isBehind ? std::prev(after)->second : after->second;
}

BufferPointer Buffers::find(uint64_t address, uint64_t reach) {
  address = located(address);
  const std::lock_guard lock(mutex_);
  const BufferPointer buffer = find(allocations_, address, reach);
  return buffer != nullptr && buffer->isHeap ? find(heapBlocks_, address, reach) : buffer;
}

BufferPointer Buffers::holding(uint64_t address) { return find(address, 0); }

BufferPointer Buffers::nearest(uint64_t address) { return find(address, 2 * device::kSlabBytes); }

std::vector<BufferPointer> Buffers::all() {
  const std::lock_guard lock(mutex_);
  std::vector<BufferPointer> every;
  for (const Map* map : {&allocations_, &heapBlocks_}) {
    for (const auto& [start, buffer] : *map) every.push_back(buffer);
  }
  return every;
}

}  // namespace heddle::check
