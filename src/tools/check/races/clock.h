// Vector clocks with an entry for each thread of a grid. They are tries that share what they have in common, so a copy
// costs nothing, and a join only as much as the two differ.
#pragma once

#include <memory>

#include "tools/check/races/cell.h"

namespace heddle::check {

/// What a thread does. All but its own accesses end at some time after it has issued them.
enum class Activity : uint8_t { Accesses, Copies, BulkReads, BulkWrites, Products };
inline constexpr size_t kActivities = 5;

/// An entry of a clock: events of one block, of which those before some tick are known to be over.
enum class Strand : uint64_t {};

constexpr Strand ofThread(uint32_t block, Activity activity, uint32_t thread) {
  return Strand{uint64_t{block} << 24 | static_cast<uint32_t>(activity) << 11 | thread};
}
/// These two stand for those of all their threads.
constexpr Strand ofWarp(uint32_t block, Activity activity, uint32_t warp) {
  return ofThread(block, activity, 1024 + warp);
}
constexpr Strand ofBlock(uint32_t block) { return ofWarp(block, Activity::Accesses, 32); }
/// What the block has issued to complete on the mbarrier at this place in its cluster's shared memory.
constexpr Strand ofMbarrier(uint32_t block, uint32_t place) {
  return Strand{uint64_t{block} << 24 | 1U << 23 | place / 8};
}
/// The kernels that a programmatic dependent waits for.
inline constexpr Strand kPrerequisites{1U << 22};

class Clock {
 public:
  /// 0 if nothing is known.
  Tick at(Strand strand) const;
  void raise(Strand strand, Tick tick);
  void join(const Clock& other);

  /// For a clock that only grows, and that many join and are joined with. `name` is its own and not 0: what it has
  /// absorbed is marked with that, and skipped later. All calls of these two need one lock.
  void absorb(const Clock& other, uint32_t name);
  Clock joinedWith(const Clock& other, uint32_t name) const;

  /// Whether it is a copy.
  bool operator==(const Clock&) const = default;

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
};

/// What happens before something.
struct Knowledge {
  Clock seen;
  /// Those of them that a proxy fence has followed.
  Clock proxied;

  void join(const Knowledge& other) {
    seen.join(other.seen);
    proxied.join(other.proxied);
  }
  bool operator==(const Knowledge&) const = default;
};

}  // namespace heddle::check
