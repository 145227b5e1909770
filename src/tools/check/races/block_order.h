// Happens-before, as the threads of one block know it.
#pragma once

#include <array>
#include <vector>

#include "abi/probe.h"
#include "tools/check/races/releases.h"
#include "tools/check/races/ticks.h"

namespace heddle::check {

/// Lanes are separate threads, and only barriers, __syncwarp, and fences with atomics order them. Two things are taken
/// on trust, as GPUs and the programs written for them do: reading a flag acquires even without a fence, and a fence
/// before a barrier or a __syncwarp serves all who pass that.
class BlockOrder {
 public:
  BlockOrder(TickSource& ticks, TickSource::Start launch, Releases& releases, uint32_t threads)
      : ticks_(ticks), launch_(launch), releases_(releases), threads_(threads) {}

  void startBlock(uint32_t block);
  Tick now() const { return now_; }
  /// False once the ticks have run out, after which nothing can be told.
  bool isSound() const { return isSound_; }
  [[gnu::always_inline]] Horizon horizon(uint32_t warp, bool isShared) const {
    return {isShared ? barrier_ : launch_.first, first_, now_ - first_, barrier_, warpSyncs_[warp]};
  }

  void passBarrier();
  /// Lanes may be told of one by one.
  void syncWarp(uint32_t warp, uint32_t lanes, uint32_t members);
  void fence(uint32_t warp, uint32_t lanes, abi::Scope scope);
  /// Before a strong write. If `isFence`, the write releases by itself.
  void release(uint32_t warp, uint32_t lanes, uint64_t flag, abi::Scope scope, bool isFence);
  void acquire(uint32_t warp, uint32_t lanes, uint64_t flag, abi::Scope scope);
  bool hasFenced() const { return hasFenced_; }
  /// A strong read needs no fence to come after the atomics on the same word, as when the last block resets a counter.
  void observe(uint32_t warp, uint64_t address);
  bool hasObserved(uint32_t warp, uint64_t address) const;

  struct Relation {
    Releases::Answer::Kind kind;
    uint32_t block;  ///< That of the earlier access.
  };
  /// For an access that `horizon` leaves open.
  Relation relate(Cell earlier, uint32_t thread, bool isShared);
  uint32_t blockOf(Cell earlier, bool isShared) const {
    return isShared ? block_ : ticks_.ownerOf(tickOf(earlier)).block;
  }
  bool isOfLaunch(Cell earlier, bool isShared) const {
    return isShared || ticks_.ownerOf(tickOf(earlier)).launch == launch_.launch;
  }

 private:
  /// By whether the fence reaches the grid.
  using Fences = std::array<Fenced, 2>;
  struct Thread {
    const Knowledge* known = nullptr;
    Fences fences;
  };
  /// Row `v` has, for each lane, the tick before which `v` has seen its accesses.
  using LaneTicks = std::array<std::array<Tick, abi::kWarpSize>, abi::kWarpSize>;
  struct Found {
    uint32_t block;
    Tick before;
    const Knowledge* ofThread;
  };
  struct Observation {
    uint64_t address;
    uint32_t warps;
    Tick first;
  };

  void advance();
  void takeTicks(uint32_t count);
  Thread& threadAt(uint32_t warp, uint32_t lane);
  Fenced fencedNow(uint32_t warp, const Thread& thread) const;
  void syncSomeLanes(uint32_t warp, uint32_t members);
  void shareWithin(uint32_t warp, uint32_t members);

  TickSource& ticks_;
  const TickSource::Start launch_;
  Releases& releases_;
  const uint32_t threads_;

  uint32_t block_ = 0;
  Tick now_ = 0, barrier_ = 0;
  Tick first_ = 0, end_ = 0;  // The block's latest ticks.
  Tick spare_ = 0, spareEnd_ = 0;
  uint32_t used_ = 0;
  bool isSound_ = true;
  std::array<Tick, 32> warpSyncs_ = {}, partialSyncs_ = {};
  std::array<uint32_t, 32> untoldLanes_ = {};
  std::vector<LaneTicks> laneTicks_;
  std::vector<Observation> observations_;  // The latest few.

  // The rest stays empty in a kernel without fences.
  std::vector<Thread> states_;
  bool hasFenced_ = false;
  uint32_t knowingWarps_ = 0;                             // Those in which a thread knows more than its block.
  std::array<std::array<uint32_t, 32>, 2> fencers_ = {};  // The lanes that have fenced since they last met others.
  std::array<bool, 2> anyFencer_ = {};
  const Knowledge* known_ = nullptr;
  Fences fences_;
  std::array<Found, 64> found_ = {};
};

}  // namespace heddle::check
