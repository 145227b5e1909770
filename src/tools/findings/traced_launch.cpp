#include "tools/findings/traced_launch.h"

#include <fmt/core.h>

#include <charconv>

namespace heddle::findings {

Result<std::array<uint32_t, 3>> parseBlockIndex(std::string_view text) {
  std::array<uint32_t, 3> index = {};
  const char* next = text.data();
  const char* const end = next + text.size();
  for (uint32_t& coordinate : index) {
    const std::from_chars_result read = std::from_chars(next, end, coordinate);
    if (read.ec != std::errc() || (read.ptr != end && *read.ptr != ',')) break;
    if (read.ptr == end) return index;
    next = read.ptr + 1;
  }
  return Error{fmt::format("'{}' is no block's index; give one to three whole numbers, as in 3 or 3,1", text)};
}

}  // namespace heddle::findings
