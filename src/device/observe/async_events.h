// What a BlockObserver is told of asynchronous work. Shared addresses are the issuing block's, so those in other blocks
// of the cluster differ by multiples of abi::kClusterStride.
#pragma once

#include <optional>
#include <span>

#include "abi/address.h"
#include "abi/async.h"

namespace heddle::device {

struct Span {
  uint64_t address;
  uint32_t bytes;
  abi::Space space;  ///< Global or Shared.
  bool isWritten;
};

/// A bulk or tensor copy, an `st.async` or `red.async`, or a warpgroup's product.
struct AsyncIssue {
  uint32_t thread;  ///< The first of a warpgroup.
  std::span<const Span> spans;
  bool reduces = false;  ///< What it writes, it changes atomically.
  /// A multicast is an issue for each block that it goes to, and all but the first have this.
  bool isRepeated = false;
  /// It completes by one of these two.
  std::optional<abi::GroupKind> group;
  std::optional<uint32_t> mbarrier;
};

}  // namespace heddle::device
