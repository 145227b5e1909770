// What the blocks of one cluster share. They all run on one worker, and a launch without clusters has one in each.
#pragma once

#include <map>
#include <vector>

#include "abi/async.h"
#include "tools/check/async/in_flight.h"

namespace heddle::check {

class SharedHazards;

/// Any barrier but __syncthreads: those who wait learn what those who arrived knew.
struct Meeting {
  Knowledge arrived;
  Knowledge ended;  ///< What `arrived` was when the last phase ended.
};

/// The checker's copy of one. Work completes on it as it is issued.
struct Mbarrier : Meeting {
  abi::Mbarrier state = {};
  Cell initialised = 0;
  uint32_t initialiser = 0;  ///< The block.
};

class Cluster {
 public:
  Tick floor = 0;                       ///< See BlockOrder::floor.
  std::vector<SharedHazards*> members;  ///< By rank.
  /// By their places: the rank times abi::kClusterStride, plus the offset.
  std::map<uint32_t, Mbarrier> mbarriers;
  Meeting barrier;
};

}  // namespace heddle::check
