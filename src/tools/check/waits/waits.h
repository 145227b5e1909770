// Checks where the threads of a block wait: at barriers, in warp operations, and in loops that poll.
#pragma once

#include <algorithm>

#include "tools/check/witness.h"

namespace heddle::check {

class Waits {
 public:
  Waits(LaunchCheck& launch, Witness& witness, abi::ProbeSink& sink)
      : launch_(launch), witness_(witness), sink_(sink) {}

  void startBlock() { hasPolled_ = false; }

  /// At a barrier that the whole block meets at.
  [[gnu::always_inline]] void arrive(const abi::Probe& probe) {
    if (sink_.barrier != probe.site && !isEmpty_) countArrivals();
    sink_.barrier = probe.site;
    sink_.arrived[probe.warp] |= probe.lanes;
    isEmpty_ = false;
  }
  /// Whether these are the first lanes to leave it.
  [[gnu::always_inline]] bool depart(const abi::Probe& probe) {
    if ((sink_.arrived[probe.warp] & probe.lanes) == 0) return false;
    if (!arrivals_.empty()) compareBarriers();
    clearBarrier();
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
  /// `siteOfThread` gives the Issue that a thread stands at, and `describeMbarrier` adds the facts of the one at an
  /// address.
  void onDeadlock(std::span<const device::Wait> waits, const std::function<uint32_t(uint32_t)>& siteOfThread,
                  const std::function<void(findings::Finding&, uint32_t)>& describeMbarrier);

 private:
  struct Arrival {
    uint32_t site;
    uint32_t firstThread;
    uint32_t threads;
    uint32_t mbarrier = 0;
  };
  struct Collective {
    uint32_t site, mask;
  };

  /// Puts the lanes that have come since the last call down to the sink's barrier.
  void countArrivals();
  void compareBarriers();
  void clearBarrier() {
    std::ranges::fill(sink_.arrived, 0);
    sink_.barrier = abi::kNoIndex;
    isEmpty_ = true;
  }
  static void gather(std::vector<Arrival>& groups, Arrival more);
  std::vector<findings::Event> eventsOf(const std::vector<Arrival>& groups) const;
  void noteMismatch(const device::Wait& wait, std::span<const device::Wait> all);

  LaunchCheck& launch_;
  Witness& witness_;
  abi::ProbeSink& sink_;
  bool isEmpty_ = true;
  // These two stay empty while all lanes come to one barrier.
  std::array<uint32_t, 32> counted_ = {};
  std::vector<Arrival> arrivals_;
  /// The site at which each warp last did so.
  std::array<uint32_t, 32> barriers_ = {}, polls_ = {};
  bool hasPolled_ = false;
  std::vector<Collective> collectives_;  // The last of each thread.
};

}  // namespace heddle::check
