// One thread's share of a launch: it starts blocks, and gives those that are parked their turns.
#pragma once

#include <cstddef>
#include <vector>

#include "device/execute/launch.h"
#include "device/observe/observer.h"
#include "device/queue/scheduler.h"

namespace heddle::device {

class BlockLoop {
 public:
  BlockLoop(LaunchTask& task, Seat& seat)
      : task_(task), seat_(seat), runners_(seat.runners()), watched_{&task.version_, task.code_} {}

  /// Returns when no block is left to start and its own have ended, or when the device has failed.
  void run();

  /// From another thread: see tellWhereabouts. The block runs on for as long as something else shares what this gives.
  std::shared_ptr<void> tellPlace() const;
  Device& device() const { return task_.device_; }

 private:
  /// The code that the next block runs.
  struct Code {
    Version* version = nullptr;
    const CompiledKernel* compiled = nullptr;

    bool isInterim() const { return version->isInterim(compiled); }
  };

  /// Runs `body`, which is one block or one turn of each that is parked, and moves on to better code if there is some.
  void improving(Code& code, uint64_t blocksLeft, const std::function<void()>& body);
  uint64_t blocksLeft() const;
  /// Whether any started. It stops early once `mostParked` are parked.
  bool startBlocks(size_t mostParked);
  bool claimChunk();
  /// Gives false if the code for the observer's further probes cannot be had.
  bool followObserver();
  BlockRunner* idleRunner();
  void runRow(BlockRunner& runner);
  void runUnwatched(abi::Extent first, uint32_t count);
  Status bindUnwatched();
  uint64_t shuffled(uint64_t block);
  void noteParked();
  void pollParked();
  /// Gives each parked block a turn, and says whether any did more than repeat its polling.
  bool resumeAll();
  void reportDeadlock(bool isCertain);
  void reportFailure(const BlockRunner& runner, Outcome outcome);

  LaunchTask& task_;
  Seat& seat_;
  /// First those with a parked block, oldest first; then the others that are bound to this launch; then the rest.
  Runners& runners_;
  size_t parked_ = 0;
  size_t bound_ = 0;
  std::atomic<const BlockRunner*> running_ = nullptr;
  BlockRange chunk_;
  Clock::time_point started_;  // Only for the thread that has block 0, in a launch of several.
  bool mayNeedHelp_ = false;
  bool isHeldAlone_ = task_.observer_ != nullptr && !task_.observer_->admitsHelpers();
  std::vector<std::unique_ptr<BlockObserver>> observers_;
  Code watched_, plain_;
  uint32_t furtherProbes_ = 0;
  std::unique_ptr<BlockRunner> plainRunner_;  // For blocks that the observer does not watch.
  std::vector<uint64_t> window_;              // The shuffled blocks that start at `windowStart_`.
  uint64_t windowStart_ = 0;
};

}  // namespace heddle::device
