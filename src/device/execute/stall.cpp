#include "device/execute/stall.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "support/hash.h"

namespace heddle::device {
namespace {

constexpr std::chrono::microseconds kYieldEvery(10);
constexpr std::chrono::microseconds kVacateAfter(200);
constexpr std::chrono::milliseconds kExamineEvery(250);
/// Other threads say that they are stuck at their own pace, so one verdict may rest on old news.
constexpr unsigned kVerdictsNeeded = 4;

}  // namespace

void Stall::end() {
  start_ = {};
  isLong_ = false;
  forgetState();
}

void Stall::forgetState() {
  nextExamination_ = {};
  blocksDigest_.clear();
  memoryDigest_.clear();
  verdicts_ = 0;
  seat_.setStuck(false);
}

Seat::Rescuer Stall::goOn(std::span<const std::unique_ptr<BlockRunner>> parked, bool progressed) {
  const auto now = Clock::now();
  if (start_ == Clock::time_point()) start_ = now, nextYield_ = now + kYieldEvery;
  isLong_ = now - start_ > kVacateAfter;
  if (isLong_) seat_.setVacant(true);
  if (progressed) {
    forgetState();
    return Seat::Rescuer::Device;
  }
  if (now > nextYield_) {
    std::this_thread::yield();
    nextYield_ = Clock::now() + kYieldEvery;
  }
  if (nextExamination_ == Clock::time_point()) nextExamination_ = now + kExamineEvery;
  if (now < nextExamination_) return Seat::Rescuer::Device;

  const Seat::Rescuer verdict = examine(parked);
  // Hashing much memory is slow, and must not slow a kernel down that is only busy.
  nextExamination_ = Clock::now() + std::max<Clock::duration>(kExamineEvery, 20 * (Clock::now() - now));
  return verdict;
}

Seat::Rescuer Stall::examine(std::span<const std::unique_ptr<BlockRunner>> parked) {
  const auto isAsBefore = [](std::string& before, const std::string& digest) {
    return std::exchange(before, digest) == digest;
  };
  std::string blocks;
  for (const auto& runner : parked) blocks = hashOf({blocks, runner->digest()});
  const bool isStuck = isAsBefore(blocksDigest_, blocks) && isAsBefore(memoryDigest_, memory_.digest());
  seat_.setStuck(isStuck);

  const Seat::Rescuer rescuer = isStuck ? seat_.rescuer() : Seat::Rescuer::Device;
  verdicts_ = rescuer == Seat::Rescuer::Device ? 0 : verdicts_ + 1;
  if (verdicts_ < kVerdictsNeeded) return Seat::Rescuer::Device;
  return memory_.isShared() ? Seat::Rescuer::OtherThread : rescuer;
}

}  // namespace heddle::device
