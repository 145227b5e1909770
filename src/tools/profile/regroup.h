// The thread tier reports one thread at a time. This puts a block's threads back into the warps that a GPU would run.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tools/profile/counter.h"

namespace heddle::profile {

class Regrouper {
 public:
  Regrouper(const SiteMap& sites, BlockCounter& counter) : sites_(sites), counter_(counter) {}

  void add(const abi::Probe& probe);
  /// Counts all that was added. In each warp, the lanes that stand earliest in the program go next, together.
  void drain();

 private:
  struct Event {
    uint64_t address;
    uint32_t site;
  };
  using Lanes = std::array<std::vector<Event>, abi::kWarpSize>;

  void drainWarp(uint32_t warp);

  const SiteMap& sites_;
  BlockCounter& counter_;
  std::vector<Lanes> warps_;
  std::vector<uint64_t> held_;  // Events of each warp.
};

}  // namespace heddle::profile
