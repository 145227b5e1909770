// Hands out ticks, so that 32 bits tell an access's launch, its block, and its time in that block.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include "tools/check/races/cell.h"

namespace heddle::check {

/// One for the process. Ticks only grow while any launch runs.
class TickSource {
 public:
  /// A block takes ticks in multiples of this.
  static constexpr uint32_t kUnit = 16;

  struct Owner {
    uint32_t launch;
    uint32_t block;
  };
  struct Start {
    uint32_t launch;
    Tick first;
    /// Cells from another generation mean nothing, since the ticks have started again.
    uint32_t generation;
  };

  Start beginLaunch();
  void endLaunch();

  /// The first of `count` new ticks, or 0 if there are none left.
  Tick take(uint32_t count);
  void assign(Tick first, uint32_t count, Owner owner);
  /// For a tick that was assigned since the oldest running launch began.
  Owner ownerOf(Tick tick) const { return pages_[tick / kPageTicks][tick % kPageTicks / kUnit]; }

 private:
  static constexpr uint32_t kPageTicks = 1U << 18;

  std::mutex mutex_;
  uint64_t next_ = kUnit;
  uint32_t launches_ = 0, running_ = 0, generation_ = 0;
  size_t oldestPage_ = 0;
  std::array<std::unique_ptr<Owner[]>, (uint64_t{1} << 32) / kPageTicks> pages_;
};

}  // namespace heddle::check
