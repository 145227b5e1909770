// The common case of an access, for a whole warp at once: in bounds, written before, and plainly ordered.
#pragma once

#include "tools/check/memory/region.h"

namespace heddle::check {

struct SiteState;

/// Checks and records the lanes for which that is quick, and gives the others.
using QuickAccess = uint32_t(const abi::Probe& probe, const SiteState& state, const Horizon& horizon);

/// What a worker keeps for one site.
struct SiteState {
  enum class Path : uint8_t {
    Slow,
    Load,
    /// A load that nothing can race with.
    QuietLoad,
    Store,
    /// One whose scope reaches all who can reach the memory.
    Atomic,
  };

  /// Null while all lanes have to take the slow path.
  QuickAccess* quick = nullptr;
  /// The one that it accessed last.
  const Region* region = nullptr;
  const Footprint* footprint = nullptr;
  /// Where its latest run of lanes began, only to guess the next from.
  mutable int64_t lastWord = 0;
  Path path = Path::Slow;
  uint8_t bytes = 0;
  bool isShared = false;
};

/// The version for this CPU, or null.
QuickAccess* quickAccessFor(const SiteState& state);

}  // namespace heddle::check
