// Checks where the threads of a block wait: at barriers, in warp operations, and in loops that poll.
#pragma once

#include "check/witness.h"

namespace heddle::check {

class Waits {
 public:
  Waits(LaunchCheck& launch, Witness& witness) : launch_(launch), witness_(witness) {}

  void startBlock();

  /// At a barrier that the whole block meets at.
  [[gnu::always_inline]] void arrive(const abi::Probe& probe) {
    arrived_[probe.warp] |= probe.lanes;
    barriers_[probe.warp] = probe.site;
    if (arrivals_.empty() || arrivals_.back().site != probe.site) return addArrival(probe);
    arrivals_.back().threads += std::popcount(probe.lanes);
  }
  /// Whether these are the first lanes to leave it.
  [[gnu::always_inline]] bool depart(const abi::Probe& probe) {
    if ((arrived_[probe.warp] & probe.lanes) == 0) return false;
    closeBarrier();
    return true;
  }
  void arriveAtNamed(const abi::Probe& probe) { barriers_[probe.warp] = probe.site; }
  void poll(const abi::Probe& probe) {
    polls_[probe.warp] = probe.site;
    hasPolled_ = true;
  }
  /// Whether the block has read a flag or the result of an atomic.
  bool hasPolled() const { return hasPolled_; }

  void enterCollective(const abi::Probe& probe);
  void useAbsentLane(const abi::Probe& probe);
  void onDeadlock(std::span<const device::Wait> waits);

 private:
  struct Arrival {
    uint32_t site;
    uint32_t firstThread;
    uint32_t threads;
  };
  struct Collective {
    uint32_t site, mask;
  };

  void addArrival(const abi::Probe& probe);
  void closeBarrier();
  static void gather(std::vector<Arrival>& groups, Arrival more);
  std::vector<findings::Event> eventsOf(const std::vector<Arrival>& groups) const;
  void noteMismatch(const device::Wait& wait, std::span<const device::Wait> all);

  LaunchCheck& launch_;
  Witness& witness_;
  std::array<uint32_t, 32> arrived_ = {};
  std::vector<Arrival> arrivals_;
  /// The site at which each warp last did so.
  std::array<uint32_t, 32> barriers_ = {}, polls_ = {};
  bool hasPolled_ = false;
  std::vector<Collective> collectives_;  // The last of each thread.
};

}  // namespace heddle::check
