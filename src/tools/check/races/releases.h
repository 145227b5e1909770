// What has been released on each flag of one launch.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "tools/check/races/clock.h"

namespace heddle::check {

/// How far a release or an acquire reaches.
enum class Extent : uint8_t { Block, Grid };

/// A flag is a global address, or any other number that names one. Every method may be called from any worker.
class Releases {
 public:
  /// Before any other call: some acquire reaches only its own block.
  void expectNarrowAcquires() { hasNarrowAcquires_ = true; }

  /// The same: each of so many blocks releases the flag once, and then waits for the others. One that is slow to go on
  /// must not learn what another has done since, on its way to the next such barrier.
  void expectBarrier(uint64_t flag, uint64_t blocks) { barrier_ = {.flag = flag, .blocks = blocks}; }

  void release(uint64_t flag, uint32_t block, Extent extent, const Knowledge& known);
  /// Adds what a thread of `block` learns by reading the flag.
  void acquire(uint64_t flag, uint32_t block, Extent extent, Knowledge& known);
  bool isEmpty() const { return isEmpty_.load(std::memory_order_acquire); }

 private:
  struct Flag {
    uint32_t name = 0;
    Knowledge ofGrid;
    std::unordered_map<uint32_t, Knowledge> ofBlocks;
  };

  struct Barrier {
    uint64_t flag = 0;
    uint64_t blocks = 0, arrivals = 0;
    Knowledge ended;
  };

  std::mutex mutex_;
  Barrier barrier_;
  std::atomic<bool> isEmpty_ = true;
  bool hasNarrowAcquires_ = false;
  std::unordered_map<uint64_t, Flag> flags_;
};

}  // namespace heddle::check
