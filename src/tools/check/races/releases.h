// The order that comes through fences and atomics, within one launch.
//
// Vector clocks would have an entry for each thread of the grid. Instead each flag has a log of the releases that were
// made on it, and a thread holds a graph of the logs, and their lengths, that it has seen. Acquiring takes constant
// time, and the graph is searched only when two threads really touch one word.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "tools/check/races/cell.h"

namespace heddle::check {

struct Knowledge;

/// What lanes of one warp have done and seen by the time of a fence.
struct Fenced {
  Tick own = 0;    ///< Their accesses before this tick,
  Tick warp = 0;   ///< their warp's before this,
  Tick block = 0;  ///< and their block's before this.
  const Knowledge* ofThread = nullptr;
  const Knowledge* ofBlock = nullptr;

  bool operator==(const Fenced&) const = default;
};

struct Release {
  Fenced fenced;
  uint32_t block;
  uint32_t warp;
  uint32_t lanes;
  bool reachesGrid;
};

/// Every method may be called from any worker.
class Releases {
 public:
  struct Answer {
    enum Kind : uint8_t { Unordered, OutOfScope, Ordered } kind;
    /// If ordered: the same holds for all that the access's block did before this tick.
    Tick wholeBlock = 0;
  };

  /// A flag is a global address, or any other number that names one.
  void release(uint64_t flag, const Release& release);
  /// What a thread of `block` knows once it has read the flag.
  const Knowledge* acquire(uint64_t flag, uint32_t block, bool reachesGrid, const Knowledge* known);
  const Knowledge* join(const Knowledge* left, const Knowledge* right);
  bool isEmpty() const { return isEmpty_.load(std::memory_order_acquire); }

  /// Whether an access by `block` is among what is known. A search that takes too long says that it is.
  Answer find(Cell access, uint32_t block, const Knowledge* ofThread, const Knowledge* ofBlock);

 private:
  friend struct Knowledge;

  struct Entry {
    Release release;
    uint32_t previousOfBlock;  // Counted from 1.
  };
  struct Flag {
    std::vector<Entry> log;
    std::unordered_map<uint32_t, uint32_t> latestOfBlock;  // Counted from 1.
    uint64_t search = 0;
    uint32_t searchedLength = 0;
  };

  static Answer findInLog(const Knowledge& view, Cell access, uint32_t block, size_t& steps);

  std::mutex mutex_;
  std::atomic<bool> isEmpty_ = true;
  std::unordered_map<uint64_t, Flag> flags_;
  std::deque<Knowledge> nodes_;
  std::vector<const Knowledge*> queue_;
  uint64_t searches_ = 0;
};

/// The first `length` releases on a flag as a thread of `block` saw them, and two more nodes. Null is nothing.
struct Knowledge {
  Releases::Flag* flag;
  uint32_t length;
  uint32_t block;
  bool reachesGrid;
  const Knowledge* left;
  const Knowledge* right;
  mutable uint64_t search = 0;

  bool sees(const Release& release) const { return release.block == block || (release.reachesGrid && reachesGrid); }
};

}  // namespace heddle::check
