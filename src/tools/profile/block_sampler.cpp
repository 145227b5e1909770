#include "tools/profile/block_sampler.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "tools/findings/profile.h"

namespace heddle::profile {
namespace {

/// In warp instructions: what a kernel may do before it is sampled, and a launch that is too small to be worth it.
constexpr double kExactWork = 6.5e7;
constexpr double kSmallWork = 2e4;
constexpr uint64_t kLeastWatched = 16;
constexpr uint64_t kCoarsest = 32;

bool wantsExact() {
  static const bool isSet = std::getenv(findings::kExactVariable) != nullptr;
  return isSet;
}

}  // namespace

// Neighbouring blocks share cache lines, so a large grid is watched in runs of them.
BlockSampler::BlockSampler(const device::Device& device, uint64_t blocks, bool maySample)
    : device_(device),
      blocks_(blocks),
      run_(std::clamp<uint64_t>(blocks / (64 * kCoarsest), 1, 32)),
      limit_(UINT64_MAX / std::clamp<uint64_t>(blocks / kLeastWatched, 1, kCoarsest)),
      plan_(maySample && blocks >= 2 * kLeastWatched && !wantsExact() ? Plan::Unknown : Plan::All) {}

void BlockSampler::endPilot(double instructions) {
  const double work = instructions * blocks_;
  if (plan_ == Plan::Unknown) plan_ = work > kSmallWork && earlierWork_ + work > kExactWork ? Plan::Some : Plan::All;
}

bool BlockSampler::watches(uint64_t block) const {
  // Multiples of the golden ratio spread evenly, whatever the width of the grid.
  if (block / run_ * 0x9e3779b97f4a7c15 <= limit_) return true;
  while (plan_ == Plan::Unknown && !device_.hasFailed()) std::this_thread::sleep_for(std::chrono::microseconds(20));
  return plan_ != Plan::Some;
}

}  // namespace heddle::profile
