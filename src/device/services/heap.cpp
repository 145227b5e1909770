#include "device/services/heap.h"

#include <algorithm>

#include "device/device.h"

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
  if (bytes > storage_->bytes) return 0;
  bytes = roundUp(std::max<uint64_t>(bytes, 1), kAlignment);
  const uint64_t address = free_.take(bytes, kAlignment);
  if (address != 0) sizes_[address] = bytes;
  return address;
}

bool Heap::free(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const auto block = sizes_.extract(address);
  if (block) free_.add(address, block.mapped());
  return block || address == 0;
}

bool Heap::isInUse() const {
  const std::lock_guard lock(mutex_);
  return storage_ != nullptr;
}

}  // namespace heddle::device
