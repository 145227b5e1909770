// malloc and free in kernels.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "device/memory/memory.h"

namespace heddle::device {

class Device;

/// Its books are outside device memory, so a kernel's overrun cannot damage them. Any thread may call it.
class Heap {
 public:
  explicit Heap(Device& device) : device_(device) {}

  /// An address that is aligned to 16, or 0.
  uint64_t allocate(uint64_t bytes);
  /// Whether the address was null or a block of this heap.
  bool free(uint64_t address);

 private:
  Device& device_;
  std::mutex mutex_;
  std::shared_ptr<const Allocation> storage_;  // From the first use on.
  FreeRanges free_;
  uint64_t cursor_ = 0;
  std::unordered_map<uint64_t, uint64_t> sizes_;
};

}  // namespace heddle::device
