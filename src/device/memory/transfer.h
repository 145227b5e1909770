// Copies and fills, of up to three dimensions, in the CPU's addresses (see Memory::resolve and Array::rows).
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace heddle::device {

/// Row `y` of slice `z` starts at `start + z * slicePitch + y * pitch`.
struct Rows {
  std::byte* start = nullptr;
  uint64_t pitch = 0;
  uint64_t slicePitch = 0;

  std::byte* row(uint64_t y, uint64_t z) const { return start + z * slicePitch + y * pitch; }
};

struct Box {
  uint64_t rowBytes = 0;
  uint64_t height = 1;
  uint64_t depth = 1;
};

struct Copy {
  Rows to, from;
  Box box;
  /// Held until the copy is done, such as a staging buffer.
  std::shared_ptr<const void> keepAlive;
};

struct Fill {
  Rows to;
  Box box;
  uint32_t value = 0;
  uint32_t valueBytes = 1;  ///< 1, 2 or 4.
};

}  // namespace heddle::device
