// What the workers of one launch know of each other.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "abi/probe.h"

namespace heddle::check {

/// What the launches of one kernel have shown so far.
struct KernelRecord {
  std::atomic<uint64_t> stepsAlone = 0;
  std::atomic<bool> hasRace = false;
  /// What its launches would take with all their probes, judging by their first blocks.
  std::atomic<uint64_t> stepsForeseen = 0;
};

class KernelRecords {
 public:
  KernelRecord& of(const void* kernel) {
    const std::lock_guard lock(mutex_);
    return records_[kernel];
  }

 private:
  std::mutex mutex_;
  std::map<const void*, KernelRecord> records_;
};

/// Which two threads show a race, and how often, depends on the order of the blocks. So a launch begins on one worker,
/// and stays there unless it is large and its kernel has long run without a race.
class Workers {
 public:
  /// How far one resident block has come. Only its own thread changes it.
  class Progress {
   public:
    explicit Progress(Workers& workers);
    Progress(const Progress&) = delete;
    ~Progress();

    void startBlock(uint32_t block) { block_.store(block, std::memory_order_relaxed); }
    /// At each probe, which comes before its access and after all earlier ones.
    void step(bool isStore) { state_.store(++steps_ * 2 + (isStore ? 1 : 0), std::memory_order_release); }
    uint64_t stepsInBlock() const { return steps_ - stepsTold_; }
    void endBlock();

    /// Makes sure that `block` is not between the probe of a store and the store itself. Gives nothing if memory now
    /// shows what it stored at the address of this lane. If that block is waiting too, gives what it is about to store.
    std::optional<uint32_t> awaitStore(uint32_t block, const abi::Probe& probe, uint32_t lane);

   private:
    Workers& workers_;
    const std::thread::id thread_ = std::this_thread::get_id();
    uint64_t steps_ = 0, stepsTold_ = 0;
    std::atomic<uint64_t> state_ = 0;
    std::atomic<uint32_t> block_ = UINT32_MAX;
    const abi::Probe* waitingAt_ = nullptr;  // Guarded by the mutex.
  };

  Workers(KernelRecord& kernel, uint64_t threads) : kernel_(kernel), threads_(threads) {}

  bool admitsHelpers() const { return admitsHelpers_.load(std::memory_order_relaxed); }
  void noteRace() { kernel_.hasRace.store(true, std::memory_order_relaxed); }

 private:
  void noteBlockAlone(uint64_t steps);

  KernelRecord& kernel_;
  const uint64_t threads_;
  std::atomic<bool> admitsHelpers_ = false;
  uint64_t blocksAlone_ = 0, stepsAlone_ = 0;

  std::mutex mutex_;
  std::vector<const Progress*> residents_;
};

}  // namespace heddle::check
