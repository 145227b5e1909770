#include "device/memory/slabs.h"

#include <algorithm>

#include "os/machine.h"

namespace heddle::device {
namespace {

/// Left for the program's own growth and for compiling kernels.
constexpr uint64_t kMarginBytes = uint64_t{64} << 20;

uint64_t lessMargin(uint64_t bytes) { return bytes - std::min(bytes, kMarginBytes); }

bool isSmall(uint64_t bytes) { return bytes <= kSlabBytes / 2; }

}  // namespace

Slabs::Slabs(Arena& arena)
    : arena_(arena),
      capacity_(lessMargin(std::min(os::availableBytes(), os::addressSpaceLeft()))),
      checkedUpTo_(std::min(capacity_, kMarginBytes)) {}

uint64_t Slabs::take(uint64_t bytes, int pool) {
  if (!isSmall(bytes)) return takeWhole(roundUp(bytes, kSlabBytes));
  bytes = roundUp(bytes, kAllocationAlignment);
  for (auto slab = shared_.rbegin(); slab != shared_.rend(); ++slab) {
    SharedSlab& shared = slab->second;
    if (shared.pool != pool || shared.usedBytes + bytes > kSlabBytes) continue;
    if (const uint64_t start = shared.free.take(bytes, kAllocationAlignment)) {
      shared.usedBytes += bytes;
      return start;
    }
  }
  const uint64_t start = takeWhole(kSlabBytes);
  if (start == 0) return 0;
  shared_[start] = {.pool = pool, .usedBytes = bytes};
  shared_[start].free.add(start + bytes, kSlabBytes - bytes);
  return start;
}

bool Slabs::giveBack(uint64_t start, uint64_t bytes) {
  if (isSmall(bytes)) {
    const auto slab = shared_.find(start - start % kSlabBytes);
    bytes = roundUp(bytes, kAllocationAlignment);
    slab->second.free.add(start, bytes);
    if ((slab->second.usedBytes -= bytes) > 0) return false;
    start = slab->first;
    shared_.erase(slab);
  }
  bytes = roundUp(bytes, kSlabBytes);
  arena_.giveBack(start, bytes);
  uncommit(bytes);
  return true;
}

uint64_t Slabs::takeWhole(uint64_t bytes) {
  if (!commit(bytes)) return 0;
  const uint64_t start = arena_.take(bytes);
  if (start == 0) uncommit(bytes);
  return start;
}

bool Slabs::commit(uint64_t bytes) {
  if (committed_ + bytes > checkedUpTo_ && !fitsMachine(bytes)) return false;
  committed_ += bytes;
  return true;
}

bool Slabs::fitsMachine(uint64_t bytes) {
  // The system has already subtracted the pages that were touched. They are slow to count, so try without them first.
  uint64_t room = lessMargin(os::availableBytes());
  if (committed_ + bytes > room) room += std::min(committed_, arena_.residentBytes());
  if (committed_ + bytes > room) return false;
  checkedUpTo_ = std::min(room, committed_ + kMarginBytes);
  return true;
}

uint64_t Slabs::bytesLeft() const { return capacity_ - std::min(capacity_, committed_); }

}  // namespace heddle::device
