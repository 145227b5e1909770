// A time in which a thread's parked blocks get their turns, and none of them ends.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "device/memory/memory.h"
#include "device/queue/scheduler.h"

namespace heddle::device {

/// A block that polls may well be working, as one does that takes items from a queue. So a stall never sleeps, and it
/// counts as stuck only while neither its blocks' state nor any memory changes.
class Stall {
 public:
  Stall(const Memory& memory, Seat& seat) : memory_(memory), seat_(seat) {}

  /// After a round of turns in which no block ended or started. Anything but Device means a deadlock, or a likely one.
  Seat::Rescuer goOn(std::span<const std::unique_ptr<BlockRunner>> parked, bool progressed);
  void end();
  /// Whether it has lasted longer than a worker takes to wake.
  bool isLong() const { return isLong_; }

 private:
  void forgetState();
  Seat::Rescuer examine(std::span<const std::unique_ptr<BlockRunner>> parked);

  const Memory& memory_;
  Seat& seat_;
  Clock::time_point start_, nextYield_, nextExamination_;
  std::string blocksDigest_, memoryDigest_;
  bool isLong_ = false;
  unsigned verdicts_ = 0;  // How many examinations in a row found all the device stuck.
};

}  // namespace heddle::device
