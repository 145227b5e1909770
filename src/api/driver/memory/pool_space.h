// The memory that a pool holds and has not handed out.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>

#include "device/memory/memory.h"

namespace heddle::driver {

/// Ranges of chunks. A range whose free is still queued may go to that stream alone; once it has settled, to any.
/// The caller serialises all calls.
class PoolSpace {
 public:
  struct Range {
    std::shared_ptr<const device::Allocation> chunk;
    uint64_t start = 0;
    uint64_t bytes = 0;
  };
  /// A queued free: its stream, and its number, which grows. The default is one that has settled.
  struct Ticket {
    uint64_t stream = 0;
    uint64_t number = 0;
  };
  enum class Fit : uint8_t { Cut, Whole };

  void add(Range range, Ticket ticket);
  /// From the smallest range that the stream may use.
  std::optional<Range> take(uint64_t bytes, uint64_t stream, Fit fit);
  /// The stream has reached this free.
  void settle(Ticket ticket);
  bool hasQueuedFrees() const { return !queued_.empty(); }
  /// Lets go of a chunk that is all settled, and gives its size. 0 if there is none.
  uint64_t dropChunk();

 private:
  struct Entry {
    Range range;
    Ticket ticket;
  };
  using Entries = std::map<uint64_t, Entry>;
  using Key = std::tuple<uint64_t, uint64_t, uint64_t>;

  void insert(const Entry& entry);
  Entry remove(Entries::iterator entry);
  Entries::iterator smallest(uint64_t bytes, uint64_t stream);
  Entries::iterator joinRun(uint64_t bytes, uint64_t stream);

  Entries byStart_;
  std::set<Key> bySize_;       // Stream, bytes, start.
  std::set<Key> queued_;       // Stream, number, start.
  std::set<uint64_t> chunks_;  // The starts of the settled ranges that are a whole chunk.
};

}  // namespace heddle::driver
