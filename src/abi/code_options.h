// All that shapes a kernel's code, besides the kernel and the CPU.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "abi/frame.h"

namespace heddle::abi {

/// Auto takes the warp tier, unless that declines the kernel. Interim is the thread tier with its machine code not
/// optimised, for a kernel that will move on if it runs for long.
enum class Tier : uint8_t { Auto, Warp, Thread, Interim };

constexpr std::optional<Tier> tierNamed(std::string_view name) {
  if (name == "auto") return Tier::Auto;
  if (name == "warp") return Tier::Warp;
  return name == "thread" ? std::optional(Tier::Thread) : std::nullopt;
}

/// Where the parameters of a launch may point. The thread tier, and any access through a pointer that was loaded from
/// memory, always reach anywhere.
enum class Reach : uint8_t {
  /// Each of Kernel::pointerParameters is an offset, or points at the arena, where no allocation near it has 4 GiB.
  /// No access then needs a slow path, and no 32-bit index wraps between two lanes that both have good addresses.
  Arena,
  Anywhere,
};

struct CodeOptions {
  /// The block size that the code serves, for grids of at most kMostThreadsAlongX threads along x. Zeros for any.
  /// Thread-tier code always serves any.
  Extent block = {0, 0, 0};
  uint32_t probes = 0;  ///< A sum of ProbeFamily.
  Tier tier = Tier::Auto;
  Reach reach = Reach::Arena;
  bool shufflesWarps = false;  ///< The device must be free to choose the order of the warps.
  bool isForDebugger = false;

  bool operator==(const CodeOptions&) const = default;
};

}  // namespace heddle::abi
