// Which allocations the L2 cache still holds from earlier work.
#pragma once

#include <cstdint>
#include <vector>

#include "device/model/model.h"

namespace heddle::profile {

class WarmCache {
 public:
  struct Use {
    uint64_t allocation;
    double bytes;
  };

  explicit WarmCache(const device::Model& model) : capacity_(model.l2Bytes) {}

  /// Notes work that has moved `traffic` bytes within these whole allocations. Gives the share that was there already.
  double use(std::vector<Use> uses, double traffic);

 private:
  double capacity_;
  std::vector<Use> held_;  // The latest first.
};

}  // namespace heddle::profile
