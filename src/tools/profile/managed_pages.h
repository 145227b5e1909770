// Where a GPU's driver would keep each page of managed memory.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "device/memory/memory.h"

namespace heddle::profile {

/// The host and the device reach such memory through mappings of their own, and the system tells which pages each has
/// used. Any thread may call it.
class ManagedPages {
 public:
  /// The bytes that came to a side.
  struct Arrivals {
    uint64_t moved = 0;
    uint64_t fresh = 0;  ///< Nobody had touched them.
  };
  enum class Side : uint8_t { Host, Device, Nowhere };

  /// Both ignore other kinds of memory.
  void add(const device::Allocation& allocation);
  void remove(const device::Allocation& allocation);

  /// Moves the pages that this side has used since the last time.
  Arrivals followUse(Side side);
  Arrivals move(device::DeviceAddress start, uint64_t bytes, Side side);

 private:
  /// Pages move in aligned groups.
  struct Buffer {
    device::DeviceAddress address;
    uint64_t bytes;
    std::vector<Side> groups;

    /// The group's offsets in the buffer.
    std::pair<uint64_t, uint64_t> extentOf(size_t group) const;
    std::byte* seenBy(Side side) const;
    void moveWhere(Side side, Arrivals& arrivals, const auto& isWanted);
  };

  std::mutex mutex_;
  std::map<device::DeviceAddress, Buffer> buffers_;
};

}  // namespace heddle::profile
