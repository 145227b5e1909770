// What the race detector remembers of the accesses to one word.
#pragma once

#include <cstdint>

#include <bit>
#include "tools/check/memory/zeroed.h"

namespace heddle::check {

/// A moment in one block: see TickSource. Accesses between two synchronisations of a block share one.
using Tick = uint32_t;

/// One access: its tick, then the site, a flag, a bit for each byte of the word, and the thread in its block.
/// It is one word, so that workers may share it without a lock. 0 is an access before all others.
using Cell = uint64_t;

inline constexpr Cell kCellThread = 0x3ff;
inline constexpr unsigned kCellBytesShift = 10, kCellSiteShift = 15;
inline constexpr Cell kCellBytes = Cell{0xf} << kCellBytesShift;
/// In a word's `recent`: its `earlier` holds an access too.
inline constexpr Cell kCellHasEarlier = Cell{1} << 14;
/// In a word's `write`: each element of its bytes was written by a thread of its own, the last by the cell's thread and
/// the others by those just before it.
inline constexpr Cell kCellIsRun = kCellHasEarlier;
/// Accesses at later sites are not tracked.
inline constexpr uint32_t kMostCellSites = 1U << (32 - kCellSiteShift);

constexpr Cell makeCell(Tick tick, uint32_t site, uint32_t bytes, uint32_t thread) {
  return Cell{tick} << 32 | site << kCellSiteShift | bytes << kCellBytesShift | thread;
}
constexpr Tick tickOf(Cell cell) { return cell >> 32; }
constexpr uint32_t siteOf(Cell cell) { return static_cast<uint32_t>(cell) >> kCellSiteShift; }
constexpr uint32_t threadOf(Cell cell) { return cell & kCellThread; }

constexpr uint32_t bytesOf(Cell cell) { return (cell & kCellBytes) >> kCellBytesShift; }

/// What a word's `write` becomes when `mine` writes a part of it. It keeps the bytes of `write` where one cell can
/// stand for both.
constexpr Cell withNarrowWrite(Cell write, Cell mine) {
  if (tickOf(write) != tickOf(mine)) return mine;
  if (threadOf(write) == threadOf(mine) && (write & kCellIsRun) == 0) return mine | (write & kCellBytes);
  const bool isOneOrRun = (write & kCellIsRun) != 0 || std::popcount(bytesOf(write)) == std::popcount(bytesOf(mine));
  const bool follows = isOneOrRun && siteOf(write) == siteOf(mine) && threadOf(write) + 1 == threadOf(mine) &&
                       std::bit_width(bytesOf(write)) == std::bit_width(bytesOf(mine) & -bytesOf(mine)) - 1;
  return follows ? mine | kCellIsRun | (write & kCellBytes) : mine;
}

/// For each word, the last write and two other accesses. Where threads join only in nested groups (aligned powers of
/// two, and blocks), a write that races with any read races with one of two reads that are furthest apart.
struct Cells {
  Cell* write = nullptr;
  Cell* recent = nullptr;
  Cell* earlier = nullptr;
};

class CellArrays {
 public:
  /// Its `write` is null if memory has run out.
  Cells cells(uint64_t bytes, bool hasMargins = true) {
    if (write_.data() == nullptr) {
      write_ = Zeroed<Cell>(bytes / 4 + 1, /*isDense=*/true, hasMargins);
      recent_ = Zeroed<Cell>(bytes / 4 + 1, /*isDense=*/true, hasMargins);
      earlier_ = Zeroed<Cell>(bytes / 4 + 1, /*isDense=*/false, hasMargins);
    }
    if (recent_.data() == nullptr || earlier_.data() == nullptr) return {};
    return {write_.data(), recent_.data(), earlier_.data()};
  }
  void clear() { write_ = Zeroed<Cell>(); }

 private:
  Zeroed<Cell> write_, recent_, earlier_;
};

/// What a warp can tell of an earlier access without looking anything up. `T` is a Cell or a vector of them.
struct Horizon {
  static constexpr uint64_t kOtherBlock = kCellThread + 1;

  /// All before this tick is over: earlier launches, or for shared memory all before the last barrier.
  uint64_t floor;
  /// The ticks from `first` to `first + span` are this block's.
  uint64_t first, span;
  uint64_t barrier;
  uint64_t warpSync;
  /// The block's very first tick. Other workers' blocks may have some of those from here to `first`.
  uint64_t start;

  template <class T>
  [[gnu::always_inline]] auto isOver(const T& cell) const {
    return cell < floor << 32;
  }
  /// Whether `cell` surely happens before what `thread` does now.
  template <class T>
  [[gnu::always_inline]] auto precedes(const T& cell, const T& thread) const {
    const T tick = cell >> 32, apart = (cell ^ thread) & kCellThread;
    return isOver(cell) || (tick - first <= span && (apart == 0 || tick < barrier || (tick < warpSync && apart < 32)));
  }
  /// Whether the same holds for a word's `recent` and for its `earlier`.
  template <class T>
  [[gnu::always_inline]] auto bothPrecede(const T& recent, const T& thread) const {
    return isOver(recent) || ((recent & kCellHasEarlier) == 0 && precedes(recent, thread));
  }
  /// More for a larger smallest group that holds both threads, and most for another block.
  template <class T>
  [[gnu::always_inline]] T separation(const T& cell, const T& thread) const {
    return (cell >> 32) - start > first + span - start ? T{} + kOtherBlock : (cell ^ thread) & kCellThread;
  }
  /// The same, but 0 for an access that precedes.
  template <class T>
  [[gnu::always_inline]] T distance(const T& cell, const T& thread) const {
    return precedes(cell, thread) ? T{} : separation(cell, thread);
  }
};

}  // namespace heddle::check
