#include "tools/profile/managed_pages.h"

#include <algorithm>
#include <atomic>

#include "os/files.h"
#include "os/memory.h"
#include "os/page_use.h"

namespace heddle::profile {
namespace {

constexpr uint64_t kGroupBytes = 64 << 10;

void warnOfUnseenPages() {
  static constinit std::atomic_flag isTold;
  if (!isTold.test_and_set())
    os::writeToStandardError(
        "heddle: warning: this system hides which pages are used, so their migration takes no time\n");
}

}  // namespace

std::pair<uint64_t, uint64_t> ManagedPages::Buffer::extentOf(size_t group) const {
  const uint64_t skew = address.value() % kGroupBytes;
  return {std::max(group * kGroupBytes, skew) - skew, std::min((group + 1) * kGroupBytes - skew, bytes)};
}

std::byte* ManagedPages::Buffer::seenBy(Side side) const {
  return side == Side::Host ? static_cast<std::byte*>(address.pointer()) : device::Arena::locate(address);
}

void ManagedPages::Buffer::moveWhere(Side side, Arrivals& arrivals, const auto& isWanted) {
  for (size_t group = 0; group < groups.size(); ++group) {
    const auto [start, end] = extentOf(group);
    if (groups[group] == side || !isWanted(start, end)) continue;
    const Side before = std::exchange(groups[group], side);
    (before == Side::Nowhere ? arrivals.fresh : arrivals.moved) += end - start;
    if (before != Side::Nowhere) os::forgetUse(seenBy(before) + start, end - start);
  }
}

void ManagedPages::add(const device::Allocation& allocation) {
  if (allocation.kind != device::MemoryKind::Managed) return;
  Buffer buffer = {allocation.address, device::roundUp(allocation.bytes, os::pageBytes())};
  if (buffer.seenBy(Side::Host) == buffer.seenBy(Side::Device)) return;
  buffer.groups.assign((buffer.address.value() % kGroupBytes + buffer.bytes - 1) / kGroupBytes + 1, Side::Nowhere);
  const std::lock_guard lock(mutex_);
  buffers_[allocation.address] = std::move(buffer);
}

void ManagedPages::remove(const device::Allocation& allocation) {
  const std::lock_guard lock(mutex_);
  buffers_.erase(allocation.address);
}

ManagedPages::Arrivals ManagedPages::followUse(Side side) {
  const std::lock_guard lock(mutex_);
  Arrivals arrivals;
  for (auto& [address, buffer] : buffers_) {
    if (std::ranges::count(buffer.groups, side) == std::ssize(buffer.groups)) continue;
    const std::vector<bool> used = os::usedPages(buffer.seenBy(side), buffer.bytes);
    if (used.empty()) return warnOfUnseenPages(), arrivals;
    buffer.moveWhere(side, arrivals, [&](uint64_t start, uint64_t end) {
      return std::count(used.begin() + start / os::pageBytes(), used.begin() + end / os::pageBytes(), true) != 0;
    });
  }
  return arrivals;
}

ManagedPages::Arrivals ManagedPages::move(device::DeviceAddress start, uint64_t bytes, Side side) {
  const std::lock_guard lock(mutex_);
  Arrivals arrivals;
  const auto after = buffers_.upper_bound(start);
  if (after == buffers_.begin()) return arrivals;
  Buffer& buffer = std::prev(after)->second;
  const uint64_t offset = start - buffer.address;
  buffer.moveWhere(side, arrivals, [&](uint64_t from, uint64_t to) { return to > offset && from < offset + bytes; });
  return arrivals;
}

}  // namespace heddle::profile
