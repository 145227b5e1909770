#include "tools/check/races/workers.h"

#include <algorithm>

#include "device/execute/lanes.h"

namespace heddle::check {
namespace {

/// From a tenth of a second of checking to a second or so.
constexpr uint64_t kStepsToTrust = 1 << 21;
/// A few milliseconds of checking.
constexpr uint64_t kMostStepsAlone = 1 << 16;
constexpr uint64_t kMostThreadsAlone = 1 << 14;
constexpr uint64_t kLeastBlocksAlone = 2, kUsualBlocksAlone = 8;

}  // namespace

void Workers::noteBlockAlone(uint64_t steps) {
  stepsAlone_ += steps;
  const bool isTrusted = (kernel_.stepsAlone += steps) >= kStepsToTrust && !kernel_.hasRace;
  if (++blocksAlone_ < kLeastBlocksAlone || !isTrusted) return;
  if (stepsAlone_ >= kMostStepsAlone || (threads_ > kMostThreadsAlone && blocksAlone_ >= kUsualBlocksAlone))
    admitsHelpers_.store(true, std::memory_order_relaxed);
}

Workers::Progress::Progress(Workers& workers) : workers_(workers) {
  const std::lock_guard lock(workers_.mutex_);
  workers_.residents_.push_back(this);
}

Workers::Progress::~Progress() {
  const std::lock_guard lock(workers_.mutex_);
  std::erase(workers_.residents_, this);
}

void Workers::Progress::endBlock() {
  step(false);
  if (!workers_.admitsHelpers()) workers_.noteBlockAlone(stepsInBlock());
  stepsTold_ = steps_;
}

std::optional<uint32_t> Workers::Progress::awaitStore(uint32_t block, const abi::Probe& probe, uint32_t lane) {
  if (!workers_.admitsHelpers()) return std::nullopt;
  const auto runsIt = [&](const Progress* other) {
    return other->thread_ != thread_ && other->block_.load(std::memory_order_relaxed) == block;
  };
  std::optional<uint32_t> stored;
  std::unique_lock lock(workers_.mutex_);
  waitingAt_ = &probe;
  for (std::optional<uint64_t> first;; lock.lock()) {
    const auto other = std::ranges::find_if(workers_.residents_, runsIt);
    if (other == workers_.residents_.end()) break;
    const uint64_t state = (*other)->state_.load(std::memory_order_acquire);
    if (state % 2 == 0 || state != first.value_or(state)) break;
    first = state;
    if (const abi::Probe* theirs = (*other)->waitingAt_) {
      for (const uint32_t their : device::Bits(theirs->lanes)) {
        if (theirs->value(their) == probe.value(lane)) stored = theirs->stored[their];
      }
      break;
    }
    lock.unlock();
    std::this_thread::yield();
  }
  waitingAt_ = nullptr;
  return stored;
}

}  // namespace heddle::check
