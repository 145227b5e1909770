// The one range of addresses that holds device, managed and pinned memory.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>

#include "device/memory/address.h"
#include "os/memory.h"
#include "support/error.h"

namespace heddle::device {

inline constexpr uint64_t kSlabBytes = uint64_t{2} << 20;

/// Hands out parts of a range, lowest first, and joins the ones that come back.
class FreeRanges {
 public:
  void add(uint64_t start, uint64_t bytes);
  /// The start of a part that is now taken, or 0.
  uint64_t take(uint64_t bytes, uint64_t alignment);
  bool takeAt(uint64_t start, uint64_t bytes);
  /// How many free bytes lie just below `end`.
  uint64_t freeBelow(uint64_t end) const;

 private:
  std::map<uint64_t, uint64_t> ends_;  // By start.
};

/// Every byte of it is always mapped, so generated code needs one range test. It takes a signal only in a reserved
/// range; see access_fault.h. The arena grows in place. The caller serialises the methods that change it.
class Arena {
 public:
  static Result<std::unique_ptr<Arena>> create();

  /// The bit that is set in the device pointers of one device. With it, they point at nothing.
  static constexpr uint64_t deviceBit(int ordinal) {
    return uint64_t{1} << (ordinal < 5 ? 44 - ordinal : 43 + ordinal);
  }
  /// The bits of all devices.
  static constexpr uint64_t kDeviceBits = uint64_t{0x1f} << 40 | uint64_t{0x7ff} << 48;

  uint64_t base() const { return base_; }
  uint64_t bytes() const { return bytes_.load(std::memory_order_acquire); }
  /// For generated code, which reads it as a plain word.
  const uint64_t* bytesNow() const { return reinterpret_cast<const uint64_t*>(&bytes_); }
  /// Whether the address lies in the arena, with or without a device's bit.
  bool contains(DeviceAddress address) const { return (address.value() & ~kDeviceBits) - base_ < bytes(); }
  /// A pointer may lie this far below the arena, as one does that is biased by a first index, and keep its device's
  /// bit.
  static constexpr uint64_t kBiasBytes = uint64_t{1} << 36;
  bool isNear(DeviceAddress address) const {
    return (address.value() & ~kDeviceBits) - (base_ - kBiasBytes) <= kBiasBytes + bytes();
  }
  /// Where the CPU finds an address that the arena contains.
  static std::byte* locate(DeviceAddress address) {
    return static_cast<std::byte*>(DeviceAddress(address.value() & ~kDeviceBits).pointer());
  }

  /// Whole slabs of zeros, or 0 if the system refuses.
  uint64_t take(uint64_t bytes, uint64_t alignment = kSlabBytes);
  bool takeAt(uint64_t start, uint64_t bytes);
  void giveBack(uint64_t start, uint64_t bytes);
  /// How much of it the system has backed with pages. Takes time in proportion to its size.
  uint64_t residentBytes() const;
  /// Shows a file in slabs that are taken.
  static bool mapFile(uint64_t start, uint64_t bytes, int file, uint64_t offset);
  /// Puts fresh zeros in slabs that are taken, and returns their pages to the system.
  static void clear(uint64_t start, uint64_t bytes, os::Protection protection = os::Protection::ReadWrite);

 private:
  explicit Arena(uint64_t base);
  bool grow(uint64_t bytes);

  uint64_t base_;
  std::atomic<uint64_t> bytes_ = 0;
  FreeRanges free_;
};

}  // namespace heddle::device
