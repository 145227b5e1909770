// Where allocations lie under the checker, so that a stray access meets nothing that lives.
#pragma once

#include <atomic>
#include <deque>
#include <map>

#include "device/memory/slabs.h"
#include "device/settings.h"

namespace heddle::device {

/// Leaves a gap after each allocation, and keeps freed addresses out of use for a while. Memory that the host can reach
/// is mapped a second time, where `hostViewBit` is set: the checker can then protect the host's pages, while kernels,
/// which clear the bit, go on. The caller serialises all calls but `hostViewBit`.
class Isolation {
 public:
  Isolation(const Settings& settings, Arena& arena, Slabs& slabs);

  /// As Slabs::take. For a negative `pool` the address has the bit, unless the system refuses the second mapping.
  uint64_t take(uint64_t bytes, int pool);
  /// These take the address without the bit. `giveBack` says whether whole slabs were cleared.
  bool holds(uint64_t start) const { return live_.contains(start); }
  bool giveBack(uint64_t start);

  /// 0 until an address has it.
  uint64_t hostViewBit() const { return usedBit_.load(std::memory_order_relaxed); }

 private:
  struct Piece {
    uint64_t start, bytes;  // As the slabs gave it.
    uint64_t viewBytes;
  };

  bool addView(uint64_t start, uint64_t bytes);
  void releaseOldest();

  Arena& arena_;
  Slabs& slabs_;
  uint64_t freeBit_;
  std::atomic<uint64_t> usedBit_ = 0;
  std::map<uint64_t, Piece> live_;
  std::deque<Piece> quarantine_;
  uint64_t quarantinedBytes_ = 0;
  uint32_t views_ = 0;
};

}  // namespace heddle::device
