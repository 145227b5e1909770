// Cuts allocations from the arena's slabs, and takes no more of them than the machine can back.
#pragma once

#include <cstdint>
#include <map>

#include "device/memory/arena.h"

namespace heddle::device {

inline constexpr uint64_t kAllocationAlignment = 512;

/// Addresses here are the CPU's. The caller serialises all calls.
class Slabs {
 public:
  explicit Slabs(Arena& arena);

  /// 0 if memory has run out. Small pieces share a slab only with others of the same `pool`.
  uint64_t take(uint64_t bytes, int pool);
  /// Whether that left slabs empty, and they went back to the arena.
  bool giveBack(uint64_t start, uint64_t bytes);

  /// Counts memory that is made elsewhere against the machine's, if it fits.
  bool commit(uint64_t bytes);
  void uncommit(uint64_t bytes) { committed_ -= bytes; }
  /// What the machine had at the start, less what is committed. Other processes do not make it waver.
  uint64_t bytesLeft() const;

 private:
  struct SharedSlab {
    int pool = 0;
    uint64_t usedBytes = 0;
    FreeRanges free;
  };

  uint64_t takeWhole(uint64_t bytes);
  bool fitsMachine(uint64_t bytes);

  Arena& arena_;
  std::map<uint64_t, SharedSlab> shared_;
  uint64_t capacity_;
  uint64_t committed_ = 0;
  uint64_t checkedUpTo_ = 0;  // `committed_` may rise to this before the machine is asked again.
};

}  // namespace heddle::device
