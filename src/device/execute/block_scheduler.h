// Decides which lanes of a block go next, for both tiers. It runs nothing itself.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "abi/sync.h"
#include "device/execute/block_runner.h"
#include "device/execute/lanes.h"
#include "device/execute/mix_bits.h"

namespace heddle::device {

/// Lanes of one warp that go on together from one place.
struct Batch {
  uint32_t warp = 0;
  uint32_t lanes = 0;  ///< 0 if nothing can run.
  uint32_t live = 0;   ///< The warp's lanes that have not exited.
  uint32_t point = 0;
  abi::Sync sync = abi::Sync::Step;
};

/// The waits that the scheduler cannot settle by itself.
class WaitServer {
 public:
  /// Gives the results of a collective whose members have all come.
  virtual void collect(uint32_t warp, uint32_t lanes, abi::Sync sync) = 0;
  /// Those of the lanes whose mbarrier has ended its phase. They get their result.
  virtual uint32_t passPhase(uint32_t warp, uint32_t lanes) = 0;
  virtual void takeWarpgroupSteps(uint32_t firstWarp) = 0;
  virtual std::string describePhase(uint32_t warp, uint32_t lane) const = 0;

 protected:
  ~WaitServer() = default;
};

/// A warp runs until none of its lanes can, and then the next one does. Within a warp, the lanes that stand earliest in
/// the program go first. A thread that has exited counts as having arrived everywhere.
class BlockScheduler {
 public:
  explicit BlockScheduler(WaitServer& server) : server_(server) {}

  /// All threads stand at point 0.
  void start(uint32_t threads, uint64_t* exchange, uint32_t exchangeWords);

  /// With a seed other than 0, each batch is taken from any warp that is ready.
  void shuffle(uint64_t seed) { random_ = seed; }

  /// Every batch must be followed by `finish`, with calls of `park` in between.
  Batch next();
  void park(uint32_t warp, uint32_t lanes, uint32_t point, abi::Sync sync);
  /// The lanes in `taken` ran, and have exited unless they parked. The others stand where they stood.
  void finish(const Batch& batch, uint32_t taken);

  bool isDone() const { return liveWarps_ == 0; }
  bool isPolling() const { return pollingWarps_ != 0; }
  /// Lets the polling lanes run again. Says whether they poll at other places than last time, or a thread has exited.
  bool wakePollers();

  bool awaitsPhase() const;
  /// Whether `test` holds for the shared address of an mbarrier that some lane waits for.
  bool awaitsPhaseOf(const std::function<bool(uint32_t)>& test) const;
  /// After a phase has ended.
  void passPhases();
  /// The lanes that wait for a phase go on, and are told that it has not ended.
  void timeOutPhases();

  void arriveAtClusterBarrier(uint32_t warp, uint32_t lanes) { warps_[warp].arrivedInCluster |= lanes; }
  bool hasArrivedInCluster() const;
  /// Once all blocks have arrived. Says whether any of its threads had.
  bool passClusterBarrier();

  std::vector<Wait> waits() const;
  std::string describeWaits() const;

 private:
  static constexpr uint32_t kMaxWarps = 32;
  static constexpr uint32_t kBarriers = 16;

  struct Group {
    uint32_t lanes;
    uint32_t point;
    abi::Sync sync;
  };

  /// Each live lane that is not running is in one group, and in one of the five sets after `live`.
  struct Warp {
    uint32_t live, ready, polling, atBarrier, atCollective, blocked;
    /// At the cluster's barrier, in the phase that is open and in the one before.
    uint32_t arrivedInCluster, mayPassCluster;
    uint32_t groupCount;
    std::array<Group, abi::kWarpSize> groups;

    uint32_t lanesAt(abi::Sync sync) const;
  };

  /// As on the GPU, a barrier counts whole warps: one arrives when all its live lanes have.
  struct Barrier {
    uint32_t arrivals;
    uint32_t expected;  ///< 0 for all live warps.
    uint32_t waitingWarps;
    uint32_t truths;
  };

  WarpWords wordsOf(uint32_t warp) const { return {exchange_, exchangeWords_, warp}; }
  void completeCollectives(uint32_t index);
  void unblock(uint32_t index, uint32_t lanes);
  uint32_t blockedAt(uint32_t index, abi::Sync sync) const {
    return warps_[index].blocked != 0 ? warps_[index].blocked & warps_[index].lanesAt(sync) : 0;
  }
  void completeWarpgroup(uint32_t first);
  void arriveAtBarrier(uint32_t index);
  void releaseIfComplete(uint32_t barrier);

  WaitServer& server_;
  uint64_t* exchange_ = nullptr;
  uint32_t exchangeWords_ = 0;
  uint32_t current_ = 0;
  uint32_t liveWarps_ = 0;
  uint32_t readyWarps_ = 0;
  uint32_t pollingWarps_ = 0;
  uint32_t usedBarriers_ = 0;
  bool handsOver_ = false;  // Lanes of the running batch do.
  /// A digest of who has yielded where, and who has exited, since the last `wakePollers`.
  uint64_t round_ = 0;
  uint64_t lastRound_ = 0;
  uint64_t random_ = 0;
  std::array<Barrier, kBarriers> barriers_ = {};
  std::array<Warp, kMaxWarps> warps_;
};

}  // namespace heddle::device
