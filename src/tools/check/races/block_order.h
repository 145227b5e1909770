// Happens-before, as the threads of one block know it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "abi/probe.h"
#include "tools/check/races/releases.h"
#include "tools/check/races/ticks.h"

namespace heddle::check {

/// Lanes are separate threads, and only barriers, __syncwarp, and releases with acquires order them. Two things are
/// taken on trust, as GPUs and the programs written for them do: reading a flag acquires even without a fence, and a
/// fence before a barrier or a __syncwarp serves all who pass that.
///
/// What __syncthreads and __syncwarp order is told by ticks alone. Clocks hold the rest.
class BlockOrder {
 public:
  BlockOrder(TickSource& ticks, TickSource::Start launch, Releases& releases, uint32_t threads, bool isInCluster)
      : ticks_(ticks), launch_(launch), releases_(releases), threads_(threads), isInCluster_(isInCluster) {}

  /// The blocks of a cluster start one after another, and each but the first is given the first one's `floor`.
  void startBlock(uint32_t block, std::optional<Tick> floor);
  /// Accesses to shared memory before this tick were an earlier block's.
  Tick floor() const { return floor_; }
  Tick now() const { return now_; }
  /// Gives the new `now`.
  Tick advance();
  /// False once the ticks have run out, after which nothing can be told.
  bool isSound() const { return isSound_; }

  [[gnu::always_inline]] Horizon horizon(uint32_t warp, bool isShared) const {
    return {isShared ? sharedFloor_ : launch_.first, first_, now_ - first_, barrier_, warpSyncs_[warp], start_};
  }

  void passBarrier();
  /// Lanes may be told of one by one.
  void syncWarp(uint32_t warp, uint32_t lanes, uint32_t members);
  /// The lanes tell each other what they have acquired, as by a shuffle. That does not order their own accesses.
  void exchange(uint32_t warp, uint32_t members);
  void fence(uint32_t warp, uint32_t lanes, abi::Scope scope);
  /// Before a strong write. If `isFence`, the write releases by itself.
  void release(uint32_t warp, uint32_t lanes, uint64_t flag, abi::Scope scope, bool isFence);
  void acquire(uint32_t warp, uint32_t lanes, uint64_t flag, abi::Scope scope);
  bool hasFenced() const { return hasFenced_; }

  /// All that the lanes have done and seen.
  Knowledge publish(uint32_t warp, uint32_t lanes);
  void learn(uint32_t warp, uint32_t lanes, const Knowledge& news);
  /// The thread has waited for what it issued before the tick.
  void finish(uint32_t thread, Activity activity, Tick before);
  void fenceProxy(uint32_t warp, uint32_t lanes);
  /// After this, a block knows all that any of its threads did.
  void endBlock();

  /// A strong read needs no fence to come after the atomics on the same word, as when the last block resets a counter.
  void observe(uint32_t warp, uint64_t address);
  bool hasObserved(uint32_t warp, uint64_t address) const;

  /// Whether what the cell's thread in `block` did or issued then is over for `thread`.
  bool isOrdered(Cell earlier, uint32_t block, uint32_t thread, Activity activity = Activity::Accesses) const;
  /// Whether a proxy fence lies between them too.
  bool isProxied(Cell earlier, uint32_t block, uint32_t thread) const;
  /// Before which tick the thread knows the strand to be over.
  Tick seenOf(Strand strand, uint32_t thread) const {
    return std::max(known_.seen.at(strand), states_.empty() ? 0 : states_[thread].known.seen.at(strand));
  }

  uint32_t blockOf(Cell earlier, bool isShared) const {
    return isShared && !isInCluster_ ? block_ : ticks_.ownerOf(tickOf(earlier)).block;
  }
  bool isOfLaunch(Cell earlier, bool isShared) const {
    return isShared || ticks_.ownerOf(tickOf(earlier)).launch == launch_.launch;
  }

 private:
  /// What lanes of one warp have done and seen by the time of a fence.
  struct Fenced {
    Tick own = 0;    ///< Their accesses before this tick,
    Tick warp = 0;   ///< their warp's before this,
    Tick block = 0;  ///< and their block's before this.
    Knowledge ofThread, ofBlock;
    bool operator==(const Fenced&) const = default;
  };
  /// By whether the fence reaches the grid.
  using Fences = std::array<Fenced, 2>;
  struct Thread {
    Knowledge known;
    Fences fences;
    /// See `finish`. It gets into `known` when the thread meets others.
    std::array<Tick, kActivities> finished = {};
  };
  /// Row `v` has, for each lane, the tick before which `v` has seen its accesses.
  using LaneTicks = std::array<std::array<Tick, abi::kWarpSize>, abi::kWarpSize>;
  struct Observation {
    uint64_t address;
    uint32_t warps;
    Tick first;
  };

  void takeTicks(uint32_t count);
  Thread& threadAt(uint32_t warp, uint32_t lane);
  /// `known` is what the lanes know beyond their block.
  Fenced fencedNow(uint32_t warp, uint32_t lanes, Knowledge known) const;
  void noteFence(uint32_t warp, uint32_t lanes, bool reachesGrid);
  Knowledge knowledgeOf(const Fenced& fenced, uint32_t warp, uint32_t lanes) const;
  void raise(Clock& clock, Activity activity, uint32_t warp, uint32_t lanes, Tick tick) const;
  /// What any of the lanes knows beyond its block.
  Knowledge knownToAny(uint32_t warp, uint32_t lanes);
  /// Replaces what each of the lanes knows, calling `change` once for those that know the same.
  template <class Change>
  void update(uint32_t warp, uint32_t lanes, Change change);
  void tellFinished(uint32_t warp, uint32_t lanes);
  void syncSomeLanes(uint32_t warp, uint32_t members);
  void shareFences(uint32_t warp, uint32_t members);

  TickSource& ticks_;
  const TickSource::Start launch_;
  Releases& releases_;
  const uint32_t threads_;
  const bool isInCluster_;

  uint32_t block_ = 0;
  Tick now_ = 0, start_ = 0, barrier_ = 0, floor_ = 0, sharedFloor_ = 0;
  Tick first_ = 0, end_ = 0;  // The block's latest ticks.
  Tick spare_ = 0, spareEnd_ = 0;
  uint32_t used_ = 0;
  bool isSound_ = true;

  std::array<Tick, 32> warpSyncs_ = {}, partialSyncs_ = {};
  std::array<uint32_t, 32> untoldLanes_ = {};
  std::vector<LaneTicks> laneTicks_;
  std::vector<Observation> observations_;  // The latest few.

  // The rest stays empty in a kernel with nothing but those two.
  std::vector<Thread> states_;
  bool hasFenced_ = false;
  uint32_t knowingWarps_ = 0;                             // Those in which a thread knows more than its block.
  std::array<uint32_t, 32> finishers_ = {};               // The lanes whose `finished` is not in their `known`.
  std::array<std::array<uint32_t, 32>, 2> fencers_ = {};  // The lanes that have fenced since they last met others.
  std::array<bool, 2> anyFencer_ = {};
  Knowledge known_;
  Fences fences_;
};

}  // namespace heddle::check
