// The full test of one thread's access for a race within its launch.
#pragma once

#include "tools/check/races/block_order.h"
#include "tools/check/waits/waits.h"

namespace heddle::check {

class Races {
 public:
  Races(LaunchCheck& launch, BlockOrder& order, const Waits& waits, Witness& witness)
      : launch_(launch),
        sites_(launch.table().sites, launch.table().siteCount),
        order_(order),
        waits_(waits),
        witness_(witness) {}

  /// The access lies within the region, whose memory for the CPU starts at `memory`. It has not been made yet.
  void check(const abi::Probe& probe, uint32_t lane, const Region& region, const std::byte* memory);

 private:
  struct Attempt;

  void checkWord(const Attempt& attempt, uint64_t word, Cell mine);
  void compare(const Attempt& attempt, uint64_t word, Cell old, Cell mine);
  bool writesSameValue(const Attempt& attempt, Cell old, uint32_t oldBlock);
  /// Puts the access among the word's two others.
  void remember(const Attempt& attempt, uint64_t word, Cell added) const;
  /// Null for an access of another launch that runs at the same time.
  const abi::ProbeSite* siteAt(Cell cell) const {
    return siteOf(cell) < sites_.size() ? &sites_[siteOf(cell)] : nullptr;
  }

  LaunchCheck& launch_;
  std::span<const abi::ProbeSite> sites_;
  BlockOrder& order_;
  const Waits& waits_;
  Witness& witness_;
};

}  // namespace heddle::check
