#include "device/units/heap.h"

#include <algorithm>
#include <utility>

#include "device/device.h"
#include "device/observe/observer.h"

namespace heddle::device {

uint64_t Heap::allocate(uint64_t bytes) {
  constexpr uint64_t kAlignment = 16;
  const std::lock_guard lock(mutex_);
  if (storage_ == nullptr) {
    auto storage =
        device_.memory().allocateInternal(device_.ordinal(), MemoryKind::Device, device_.limit(Limit::HeapBytes));
    if (!storage) return 0;
    storage_ = std::move(*storage);
    free_.add(storage_->address.value(), storage_->bytes);
  }
  if (bytes >= storage_->bytes - storage_->bytes / 32) return 0;  // A GPU keeps its books in the heap.
  bytes = roundUp(std::max<uint64_t>(bytes, 1), kAlignment);
  uint64_t address = 0;
  if (observerNeeds().isolation) {
    // Going round the heap, with gaps, keeps a stray or late access away from other blocks while there is room.
    cursor_ = std::max(cursor_, storage_->address.value());
    if (free_.takeAt(cursor_, bytes)) address = std::exchange(cursor_, cursor_ + bytes + kAlignment);
  }
  if (address == 0) address = free_.take(bytes, kAlignment);
  if (address != 0) sizes_[address] = bytes;
  return address;
}

bool Heap::free(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const auto block = sizes_.extract(address);
  if (block) free_.add(address, block.mapped());
  return block || address == 0;
}

}  // namespace heddle::device
