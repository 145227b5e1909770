#include "device/memory/arena.h"

#include <algorithm>
#include <vector>

#include "abi/result.h"
#include "os/memory.h"

namespace heddle::device {
namespace {

/// Places that programs leave empty, and that have no device's bit. The low ones suit sanitizers and small machines.
constexpr uint64_t kOrigins[] = {0x2000'0000'0000 + Arena::kBiasBytes, 0x4000'0000'0000 + Arena::kBiasBytes,
                                 0x40'0000'0000, 0x10'0000'0000};
/// The lowest bit of a device.
constexpr uint64_t kSpanBytes = uint64_t{1} << 40;
/// Readable bytes before the first slab. A whole slab that is never handed out follows the last one.
constexpr uint64_t kLeadBytes = 4096;

void* pointerTo(uint64_t address) { return DeviceAddress(address).pointer(); }

bool mapHugeZeros(os::Placement placement, uint64_t bytes, os::Protection protection = os::Protection::ReadWrite) {
  if (os::mapZeros(bytes, placement, protection) == nullptr) return false;
  os::adviseHugePages(placement.address, bytes, true);
  return true;
}

}  // namespace

void FreeRanges::add(uint64_t start, uint64_t bytes) {
  uint64_t end = start + bytes;
  if (const auto after = ends_.find(end); after != ends_.end()) {
    end = after->second;
    ends_.erase(after);
  }
  ends_[start - freeBelow(start)] = end;
}

uint64_t FreeRanges::take(uint64_t bytes, uint64_t alignment) {
  for (const auto [start, end] : ends_) {
    const uint64_t aligned = roundUp(start, alignment);
    if (aligned <= end && bytes <= end - aligned) return takeAt(aligned, bytes) ? aligned : 0;
  }
  return 0;
}

bool FreeRanges::takeAt(uint64_t start, uint64_t bytes) {
  auto range = ends_.upper_bound(start);
  if (range == ends_.begin()) return false;
  const auto [first, end] = *--range;
  if (start > end || bytes > end - start) return false;
  ends_.erase(range);
  if (first < start) ends_[first] = start;
  if (start + bytes < end) ends_[start + bytes] = end;
  return true;
}

uint64_t FreeRanges::freeBelow(uint64_t end) const {
  auto range = ends_.lower_bound(end);
  if (range == ends_.begin()) return 0;
  --range;
  return range->second == end ? end - range->first : 0;
}

Arena::Arena(uint64_t base) : base_(base), bytes_(kLeadBytes) {}

Result<std::unique_ptr<Arena>> Arena::create() {
  for (const uint64_t origin : kOrigins) {
    if (mapHugeZeros(os::Placement::at(pointerTo(origin)), 2 * kSlabBytes)) {
      return std::unique_ptr<Arena>(new Arena(origin + kSlabBytes - kLeadBytes));
    }
  }
  return failure(CUDA_ERROR_OUT_OF_MEMORY,
                 "there is no address space for device memory; raise the limit of `ulimit -v`");
}

bool Arena::grow(uint64_t bytes) {
  const uint64_t end = base_ + this->bytes();
  if (bytes >= kSpanBytes - kSlabBytes - end % kSpanBytes) return false;
  if (!mapHugeZeros(os::Placement::at(pointerTo(end + kSlabBytes)), bytes)) return false;
  free_.add(end, bytes);
  bytes_.fetch_add(bytes, std::memory_order_release);
  return true;
}

uint64_t Arena::take(uint64_t bytes, uint64_t alignment) {
  if (bytes >= kSpanBytes || alignment >= kSpanBytes) return 0;
  if (const uint64_t start = free_.take(bytes, alignment)) return start;
  const uint64_t end = base_ + this->bytes();
  const uint64_t start = roundUp(end - free_.freeBelow(end), alignment);
  return takeAt(start, bytes) ? start : 0;
}

bool Arena::takeAt(uint64_t start, uint64_t bytes) {
  if (start < base_ || start - base_ >= kSpanBytes || bytes >= kSpanBytes) return false;
  const uint64_t end = base_ + this->bytes();
  if (start + bytes > end && (start < end - free_.freeBelow(end) || !grow(start + bytes - end))) return false;
  return free_.takeAt(start, bytes);
}

void Arena::giveBack(uint64_t start, uint64_t bytes) {
  clear(start, bytes);
  free_.add(start, bytes);
}

uint64_t Arena::residentBytes() const {
  constexpr uint64_t kStepBytes = uint64_t{1} << 30;
  const uint64_t pageBytes = os::pageBytes();
  const uint64_t end = base_ + bytes();
  std::vector<unsigned char> pages;
  uint64_t count = 0;
  for (uint64_t start = base_ + kLeadBytes; start < end; start += kStepBytes) {
    pages.assign(std::min(kStepBytes, end - start) / pageBytes, 0);
    if (os::findResidentPages(pointerTo(start), pages)) count += std::ranges::count(pages, 1);
  }
  return count * pageBytes;
}

bool Arena::mapFile(uint64_t start, uint64_t bytes, int file, uint64_t offset) {
  if (os::mapFile(file, offset, bytes, os::Placement::over(pointerTo(start))) == nullptr) return false;
  os::adviseHugePages(pointerTo(start), bytes, true);
  return true;
}

void Arena::clear(uint64_t start, uint64_t bytes, os::Protection protection) {
  mapHugeZeros(os::Placement::over(pointerTo(start)), bytes, protection);
}

}  // namespace heddle::device
