// The full test of one thread's access for a race within its launch.
#pragma once

#include <map>

#include "tools/check/races/block_order.h"
#include "tools/check/waits/waits.h"

namespace heddle::check {

/// The rule: two accesses race if they share a byte, one of them writes, neither happens before the other (see
/// BlockOrder), and they do not both synchronise. `mayRace` says which pairs do. The quick paths only ever tell that an
/// earlier access happens before.
class Races {
 public:
  Races(LaunchCheck& launch, BlockOrder& order, const Waits& waits, Witness& witness)
      : launch_(launch),
        sites_(launch.table().sites, launch.table().siteCount),
        order_(order),
        waits_(waits),
        witness_(witness) {}

  /// The access lies within the region, and has not been made yet. `memory` is where the CPU finds it.
  void check(const abi::Probe& probe, const LaneAccess& access, const Region& region, const std::byte* memory);
  /// The side in global memory of a bulk copy.
  void checkSpan(const LaneAccess& access, uint64_t bytes, const Region& region);

  /// For Triton's kernels: the probe is of a write to global memory.
  void noteWriters(const abi::Probe& probe) { writers_[probe.warp] |= probe.lanes; }
  void endBlock();

  /// BlockOrder::isOrdered for an ordinary access at any site.
  bool isOrdered(Cell earlier, uint32_t block, uint32_t thread) const;

 private:
  struct Attempt;

  void checkWords(const Attempt& attempt, uint64_t bytes);
  void checkWord(const Attempt& attempt, uint64_t word, Cell mine);
  /// Gives the cell of the last thread alone.
  Cell compareWithRun(const Attempt& attempt, uint64_t word, Cell run, Cell mine);
  void compare(const Attempt& attempt, uint64_t word, Cell old, Cell mine);
  bool mayRace(const Attempt& attempt, uint64_t word, Cell old, uint32_t oldBlock) const;
  std::optional<findings::Problem> judge(const Attempt& attempt, Cell old, uint32_t oldBlock);
  findings::Ordering orderingOf(const Attempt& attempt, Cell old, uint32_t oldBlock) const;
  bool writesSameValue(const Attempt& attempt, Cell old, uint32_t oldBlock);
  /// Puts the access among the word's two others.
  void remember(const Attempt& attempt, uint64_t word, Cell added) const;
  /// Null for an access of another launch that runs at the same time.
  const abi::ProbeSite* siteAt(Cell cell) const {
    return siteOf(cell) < sites_.size() ? &sites_[siteOf(cell)] : nullptr;
  }
  /// The lanes of the thread's warp that have stored at the address what others did too.
  uint32_t& agreeingAt(uint64_t address, uint32_t block, uint32_t thread) {
    return agreeing_[{address, block, thread / abi::kWarpSize}];
  }
  bool hasAgreed(uint64_t address, uint32_t block, uint32_t thread) const;

  LaunchCheck& launch_;
  std::span<const abi::ProbeSite> sites_;
  BlockOrder& order_;
  const Waits& waits_;
  Witness& witness_;
  std::map<std::tuple<uint64_t, uint32_t, uint32_t>, uint32_t> agreeing_;
  /// Races with the reader of a copy, by that thread. They do no harm unless it writes something.
  std::map<std::pair<Tally::Key, uint32_t>, findings::Finding> doubtful_;
  std::array<uint32_t, 32> writers_ = {};
};

}  // namespace heddle::check
