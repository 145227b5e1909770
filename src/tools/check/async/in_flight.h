// The asynchronous accesses to one block's shared memory. No barrier ends them, so they are kept apart from its cells.
#pragma once

#include <vector>

#include "abi/address.h"
#include "tools/check/races/clock.h"

namespace heddle::check {

struct AsyncAccess {
  static constexpr uint32_t kByGroup = 0x1ff'ffff;

  Cell cell = 0;  ///< At its issue.
  uint32_t block = 0;
  /// The mbarrier that it completes on, by its place in the cluster's shared memory.
  uint32_t mbarrier : 25 = kByGroup;
  Activity activity : 7 = Activity::Copies;

  Strand strand() const {
    return mbarrier == kByGroup ? ofThread(block, activity, threadOf(cell)) : ofMbarrier(block, mbarrier);
  }
  bool operator==(const AsyncAccess&) const = default;
};

/// Addresses are offsets into the window. What earlier blocks have left is told by its ticks.
class InFlight {
 public:
  /// All that reads asynchronously does so in rows of this many bytes.
  static constexpr uint32_t kRowBytes = 16;

  explicit InFlight(uint32_t windowBytes) : writes_(windowBytes / 4), reads_(windowBytes / kRowBytes) {}

  bool holds(uint64_t address, uint32_t bytes) const { return address + bytes <= writes_.size() * 4; }
  /// The last write of that word.
  AsyncAccess& writeAt(uint32_t address) { return writes_[address / 4]; }
  /// The last read of that row by each strand.
  std::vector<AsyncAccess>& readsAt(uint32_t address) { return reads_[address / kRowBytes]; }

  void addRead(uint32_t address, const AsyncAccess& read, Tick floor) {
    std::vector<AsyncAccess>& reads = readsAt(address);
    std::erase_if(reads,
                  [&](const AsyncAccess& old) { return tickOf(old.cell) < floor || old.strand() == read.strand(); });
    reads.push_back(read);
  }

 private:
  std::vector<AsyncAccess> writes_;
  std::vector<std::vector<AsyncAccess>> reads_;
};

}  // namespace heddle::check
