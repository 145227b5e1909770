#include "device/memory/isolation.h"

#include <algorithm>

#include "device/memory/memory_state.h"
#include "os/memory.h"

namespace heddle::device {
namespace {

/// The last device whose bit gives an address that the CPU can map.
constexpr uint32_t kViewOrdinal = 4;
/// Each takes three of the 65,530 mappings that a process may have.
constexpr uint32_t kMostViews = 12'000;
constexpr uint64_t kLeastGapBytes = 1024, kMostGapBytes = uint64_t{256} << 10;
/// Whole slabs give their pages back while they wait, so they count for less.
constexpr uint64_t kQuarantineBytes = uint64_t{32} << 20, kWholeSlabDiscount = 128;

bool hasWholeSlabs(uint64_t bytes) { return bytes > kSlabBytes / 2; }

uint64_t quarantineCost(uint64_t bytes) { return hasWholeSlabs(bytes) ? bytes / kWholeSlabDiscount : bytes; }

void* cpuPointer(uint64_t address) { return DeviceAddress(address).pointer(); }

}  // namespace

Isolation::Isolation(const Settings& settings, Arena& arena, Slabs& slabs)
    : arena_(arena), slabs_(slabs), freeBit_(settings.devices <= kViewOrdinal ? Arena::deviceBit(kViewOrdinal) : 0) {}

uint64_t Isolation::take(uint64_t bytes, int pool) {
  const bool wantsView = pool < 0 && freeBit_ != 0 && views_ < kMostViews;
  const uint64_t unit = wantsView ? os::pageBytes() : kAllocationAlignment;
  const uint64_t gap = std::clamp(bytes, kLeastGapBytes, kMostGapBytes);
  Piece piece = {.bytes = roundUp(bytes, unit) + gap + (unit - kAllocationAlignment)};
  while ((piece.start = slabs_.take(piece.bytes, pool)) == 0) {
    if (quarantine_.empty()) return 0;
    releaseOldest();
  }
  const uint64_t start = roundUp(piece.start, unit);
  if (wantsView && addView(start, roundUp(bytes, unit))) piece.viewBytes = roundUp(bytes, unit);
  live_[start] = piece;
  return piece.viewBytes != 0 ? start | freeBit_ : start;
}

bool Isolation::addView(uint64_t start, uint64_t bytes) {
  const int file = createMemoryFile(bytes);
  if (file < 0) return false;
  void* view = os::mapFile(file, 0, bytes, os::Placement::at(cpuPointer(start | freeBit_)));
  const bool isMapped = view != nullptr && Arena::mapFile(start, bytes, file, 0);
  os::closeFile(file);
  if (!isMapped && view != nullptr) os::unmap(view, bytes);
  if (isMapped) usedBit_ = freeBit_, ++views_;
  return isMapped;
}

bool Isolation::giveBack(uint64_t start) {
  const Piece piece = live_.extract(start).mapped();
  if (piece.viewBytes != 0) {
    --views_;
    os::unmap(cpuPointer(start | freeBit_), piece.viewBytes);
    Arena::clear(start, piece.viewBytes);
  }
  if (hasWholeSlabs(piece.bytes)) {
    Arena::clear(piece.start, roundUp(piece.bytes, kSlabBytes));
    slabs_.uncommit(roundUp(piece.bytes, kSlabBytes));
  }
  while (quarantinedBytes_ > kQuarantineBytes) releaseOldest();
  quarantine_.push_back(piece);
  quarantinedBytes_ += quarantineCost(piece.bytes);
  return hasWholeSlabs(piece.bytes);
}

void Isolation::releaseOldest() {
  const Piece piece = quarantine_.front();
  quarantine_.pop_front();
  quarantinedBytes_ -= quarantineCost(piece.bytes);
  if (hasWholeSlabs(piece.bytes)) {
    arena_.giveBack(piece.start, roundUp(piece.bytes, kSlabBytes));
  } else {
    slabs_.giveBack(piece.start, piece.bytes);
  }
}

}  // namespace heddle::device
