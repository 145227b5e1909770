// Counting a request costs far more than making it. So once a kernel has done much work, only some of its blocks are
// watched. Which ones follows from the counts alone, so that a profile stays the same from run to run.
#pragma once

#include <atomic>
#include <cstdint>

#include "device/device.h"

namespace heddle::profile {

class BlockSampler {
 public:
  /// `maySample` requires that block 0 starts first, and never waits for another block.
  BlockSampler(const device::Device& device, uint64_t blocks, bool maySample);

  /// The warp instructions of the kernel's earlier launches. Set it before any block starts.
  void setEarlierWork(double instructions) { earlierWork_ = instructions; }
  /// Block 0 is the pilot: its work decides whether the launch is sampled.
  void endPilot(double instructions);
  /// Waits for the pilot.
  bool watches(uint64_t block) const;
  bool isSampling() const { return plan_ == Plan::Some; }

 private:
  enum class Plan : uint8_t { Unknown, All, Some };

  const device::Device& device_;
  uint64_t blocks_;
  uint64_t run_;
  uint64_t limit_;
  double earlierWork_ = 0;
  std::atomic<Plan> plan_;
};

}  // namespace heddle::profile
