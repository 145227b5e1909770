// A launch's barriers cut it into rounds, within each of which the threads do not wait for each other.
#pragma once

#include <span>

#include "tools/report/trace/view.h"

namespace heddle::report::trace {

/// A shared array of the first block at the end of a round. Readers and writers are those of that round alone.
struct Snapshot {
  const ArrayView* array;
  std::map<int64_t, Cell> cells;
  bool isWritten = false;
};

/// What one thread did in a round.
struct Turn {
  uint32_t thread;
  std::span<const AccessView> accesses;
};

struct Round {
  /// Such as "after barrier 2, at line 9". Empty in a launch without barriers.
  std::string title;
  /// In the first round every thread has one, and later those that made an access.
  std::vector<Turn> turns;
  /// Of the arrays that are small enough to draw, in the first `kMostSnapshots` rounds.
  std::vector<Snapshot> shared;
};

inline constexpr size_t kMostSnapshots = 32;

/// The first, and those in which some thread made an access. They point into `launch`.
std::vector<Round> roundsOf(const LaunchView& launch);

}  // namespace heddle::report::trace
