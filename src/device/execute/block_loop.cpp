#include "device/execute/block_loop.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "abi/result.h"
#include "device/code/module.h"
#include "device/device.h"
#include "device/execute/block_memory.h"
#include "device/execute/mix_bits.h"
#include "device/execute/stall.h"
#include "device/execute/whereabouts.h"

namespace heddle::device {
namespace {

using namespace std::chrono_literals;

/// About what it takes to wake a worker.
constexpr auto kBrief = 8us;

Error errorOf(const BlockFault& fault) {
  const auto error = [&](CUresult code, std::string_view what) {
    return failure(code, fmt::format("{}, in block ({},{},{})", what, fault.block.x, fault.block.y, fault.block.z));
  };
  switch (fault.kind) {
    case abi::Fault::IllegalAddress:
      return error(CUDA_ERROR_ILLEGAL_ADDRESS,
                   fmt::format("the address {:#x} is not in memory that it may use", fault.address));
    case abi::Fault::Misaligned:
      return error(CUDA_ERROR_MISALIGNED_ADDRESS, fmt::format("the address {:#x} is misaligned", fault.address));
    case abi::Fault::StackOverflow:
      return error(CUDA_ERROR_ILLEGAL_ADDRESS, "a thread's stack overflowed (cudaLimitStackSize sets its size)");
    case abi::Fault::BadCall:
      return error(CUDA_ERROR_INVALID_PC, fmt::format("a call went to {:#x}, which is no function", fault.address));
    case abi::Fault::IllegalInstruction:
      return error(CUDA_ERROR_ILLEGAL_INSTRUCTION,
                   "a bulk copy, a tensor copy or a wgmma has operands that do not fit each other");
    case abi::Fault::Trap:
      break;
  }
  return error(CUDA_ERROR_LAUNCH_FAILED, "a thread trapped");
}

}  // namespace

void BlockLoop::run() {
  const ListedLoop listed(*this);
  while (startBlocks(1) && parked_ > 0) pollParked();
  if (started_ == Clock::time_point()) return;
  const bool wasBrief = Clock::now() - started_ < kBrief;
  if (wasBrief != task_.isBrief_) task_.version_.wasBrief.store(wasBrief, std::memory_order_relaxed);
}

bool BlockLoop::startBlocks(size_t mostParked) {
  bool anyStarted = false;
  // A thread with nothing parked may always go on: it may hold the very blocks that the others wait for.
  while (parked_ < mostParked && !task_.device_.hasFailed() && (parked_ == 0 || task_.hasRoom())) {
    if (chunk_.empty() && !claimChunk()) break;
    if (task_.observer_ != nullptr && !followObserver()) break;
    BlockRunner* runner = idleRunner();
    if (runner == nullptr) break;
    seat_.setVacant(false);
    runRow(*runner);
    anyStarted = true;
    if (isHeldAlone_ && task_.observer_->admitsHelpers()) {
      isHeldAlone_ = false;
      seat_.callForHelp();
    }
  }
  return anyStarted;
}

void BlockLoop::improving(Code& code, uint64_t blocksLeft, const std::function<void()>& body) {
  if (!code.isInterim()) return body();
  const Clock::time_point start = Clock::now();
  body();
  const Seconds spent = Clock::now() - start;
  if (!task_.device_.hasFailed()) code.compiled = code.version->improve(task_.workload(), spent, blocksLeft);
}

/// Those that this worker will run after the one that starts now, if all workers keep pace.
uint64_t BlockLoop::blocksLeft() const {
  const uint64_t unclaimed = task_.blocks_ - std::min(task_.blocks_, task_.nextBlock_.load(std::memory_order_relaxed));
  return chunk_.end - chunk_.next - 1 + unclaimed / task_.device_.platform().scheduler().seats();
}

bool BlockLoop::claimChunk() {
  chunk_ = task_.claim();
  if (chunk_.empty()) return false;
  if (chunk_.next == 0 && task_.blocks_ > 1) {
    started_ = Clock::now();
    mayNeedHelp_ = task_.isBrief_;
  } else if (mayNeedHelp_ && Clock::now() - started_ > kBrief) {
    mayNeedHelp_ = false;
    seat_.callForHelp();
  }
  return true;
}

bool BlockLoop::followObserver() {
  const uint32_t further = task_.observer_->furtherProbes();
  if (further == std::exchange(furtherProbes_, further)) return true;
  const uint32_t probes = task_.version_.options().probes | further;
  Version& version = task_.function_.versionFor({.grid = task_.launch_.grid, .block = task_.launch_.block}, probes);
  const Result<const CompiledKernel*> code = version.codeFor(task_.workload());
  if (!code) return task_.failWith(code.error());
  watched_ = {&version, *code};
  return true;
}

BlockRunner* BlockLoop::idleRunner() {
  if (parked_ == runners_.size()) runners_.push_back(std::make_unique<BlockRunner>());
  BlockRunner& runner = *runners_[parked_];
  const abi::Kernel& code = *watched_.compiled->code;
  if (parked_ < bound_ && runner.kernel() == &code) return &runner;
  if (const Status status = runner.bind(code, task_.launch_, task_); !status) {
    task_.failWith(failure(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, status.error().message));
    return nullptr;
  }
  if (task_.observer_ != nullptr)
    runner.setObservers([&] { return observers_.emplace_back(task_.observer_->observeBlocks(code)).get(); });
  if (const auto seed = task_.device_.platform().settings().shuffle) runner.shuffleWarps(mixBits(*seed));
  bound_ = std::max(bound_, parked_ + 1);
  return &runner;
}

/// A GPU starts blocks in order, and programs count on that. So only as many trade places as surely run at once.
uint64_t BlockLoop::shuffled(uint64_t block) {
  const uint64_t atOnce = task_.launch_.multiprocessors / threadsOf(task_.launch_.cluster),
                 start = block - block % atOnce;
  if (window_.empty() || start != windowStart_) {
    windowStart_ = start;
    window_.resize(std::min(atOnce, task_.blocks_ - start));
    std::iota(window_.begin(), window_.end(), start);
    uint64_t random = mixBits(*task_.device_.platform().settings().shuffle) + start;
    for (size_t left = window_.size(); left > 1; --left)
      std::swap(window_[left - 1], window_[(random = mixBits(random)) % left]);
  }
  return window_[block - start];
}

void BlockLoop::runRow(BlockRunner& runner) {
  const abi::Extent all = task_.launch_.grid, cluster = task_.launch_.cluster;
  const abi::Extent grid =
      threadsOf(cluster) == 1 ? all : abi::Extent{all.x / cluster.x, all.y / cluster.y, all.z / cluster.z};
  const bool shuffles = task_.device_.platform().settings().shuffle.has_value();
  const uint64_t next = shuffles ? shuffled(chunk_.next) : chunk_.next;
  const uint64_t row = next / grid.x;
  const abi::Extent first = {static_cast<uint32_t>(next % grid.x), static_cast<uint32_t>(row % grid.y),
                             static_cast<uint32_t>(row / grid.y)};
  auto count = static_cast<uint32_t>(std::min<uint64_t>(shuffles ? 1 : chunk_.end - chunk_.next, grid.x - first.x));
  if (task_.observer_ != nullptr) {
    uint32_t unwatched = 0;
    while (unwatched < count && !task_.observer_->watches((next + unwatched) * threadsOf(cluster))) ++unwatched;
    if (unwatched > 0) return runUnwatched(first, unwatched);
    count = 1;
  }
  running_.store(&runner, std::memory_order_relaxed);
  Outcome outcome = Outcome::Done;
  if (watched_.isInterim()) [[unlikely]] {
    count = 1;
    improving(watched_, blocksLeft(), [&] { outcome = runner.run(first, count); });
  } else {
    outcome = runner.run(first, count);
  }
  if (outcome == Outcome::Parked) {
    chunk_.next += runner.current().x - first.x + 1;
    noteParked();
  } else {
    chunk_.next += count;
    if (outcome != Outcome::Done) reportFailure(runner, outcome);
  }
}

void BlockLoop::runUnwatched(abi::Extent first, uint32_t count) {
  if (const Status status = bindUnwatched(); !status) {
    task_.failWith(status.error());
    return;
  }
  running_.store(plainRunner_.get(), std::memory_order_relaxed);
  if (plain_.isInterim()) count = 1;
  improving(plain_, blocksLeft(), [&] {
    Outcome outcome = plainRunner_->run(first, count);
    chunk_.next += outcome == Outcome::Parked ? plainRunner_->current().x - first.x + 1 : count;
    while (outcome == Outcome::Parked && !task_.device_.hasFailed()) outcome = plainRunner_->resume();
    reportFailure(*plainRunner_, outcome);
  });
}

Status BlockLoop::bindUnwatched() {
  if (plainRunner_ == nullptr) {
    plain_.version = &task_.function_.versionFor({.grid = task_.launch_.grid, .block = task_.launch_.block}, 0);
    HEDDLE_LET(code, plain_.version->codeFor(task_.workload()));
    plain_.compiled = code;
    plainRunner_ = std::make_unique<BlockRunner>();
  }
  const abi::Kernel& code = *plain_.compiled->code;
  return plainRunner_->kernel() == &code ? Status() : plainRunner_->bind(code, task_.launch_, task_);
}

void BlockLoop::noteParked() {
  if (task_.residency_.load(std::memory_order_relaxed) == 0) {
    const abi::Launch& launch = task_.launch_;
    const BlockNeeds needs = {launch.block.x * launch.block.y * launch.block.z, task_.function_.facts().registers,
                              task_.function_.facts().staticSharedBytes + launch.dynamicSharedBytes};
    task_.residency_ = std::max(occupancy(task_.device_.model(), needs).blocksPerMultiprocessor, 1U) *
                       launch.multiprocessors / threadsOf(launch.cluster);
    task_.version_.hasParked = true;
  }
  ++parked_;
  ++task_.parkedBlocks_;
}

/// Each round in which no block ends doubles the blocks that are resident, so a grid barrier fills in linear time,
/// while blocks that only wait for a neighbour stay few.
void BlockLoop::pollParked() {
  Stall stall(task_.device_.memory(), seat_);
  // Parked blocks stay with their thread, so it leaves the others their share unless they fail to come.
  const uint64_t seats = task_.device_.platform().scheduler().seats();
  const size_t share = (std::min<uint64_t>(task_.blocks_, task_.residency_) + seats - 1) / seats;
  while (parked_ > 0 && !task_.device_.hasFailed()) {
    const size_t before = parked_;
    bool progressed = false;
    improving(watched_, 0, [&] { progressed = resumeAll(); });
    if (parked_ < before || startBlocks(std::min(2 * parked_, stall.isLong() ? SIZE_MAX : share))) {
      stall.end();
    } else if (const auto verdict = stall.goOn({runners_.data(), parked_}, progressed);
               verdict != Seat::Rescuer::Device) {
      reportDeadlock(verdict == Seat::Rescuer::Nobody);
    }
  }
}

bool BlockLoop::resumeAll() {
  bool progressed = false;
  size_t kept = 0;
  for (size_t index = 0; index < parked_ && !task_.device_.hasFailed(); ++index) {
    BlockRunner& runner = *runners_[index];
    running_.store(&runner, std::memory_order_relaxed);
    const Outcome outcome = runner.resume();
    if (outcome == Outcome::Parked) {
      progressed |= runner.progressed();
      std::swap(runners_[kept++], runners_[index]);
    } else if (outcome != Outcome::Done) {
      reportFailure(runner, outcome);
    }
  }
  if (kept < parked_) task_.parkedBlocks_ -= std::exchange(parked_, kept) - kept;
  return progressed;
}

void BlockLoop::reportDeadlock(bool isCertain) {
  const std::string what =
      fmt::format("{} of its {} blocks poll memory that nothing on the device changes, and the GPU holds {} at once",
                  task_.parkedBlocks_.load(), task_.blocks_, task_.residency_.load());
  if (isCertain) {
    for (size_t index = 0; index < parked_; ++index) runners_[index]->giveUp();
    task_.failWith(failure(CUDA_ERROR_LAUNCH_TIMEOUT, "deadlock: " + what));
  } else if (!task_.hasWarned_.exchange(true)) {
    std::fputs(fmt::format("heddle: kernel {} may be in a deadlock: {}\n", task_.function_.displayName(), what).c_str(),
               stderr);
  }
}

void BlockLoop::reportFailure(const BlockRunner& runner, Outcome outcome) {
  if (outcome == Outcome::Faulted) task_.failWith(errorOf(runner.fault()));
  if (outcome == Outcome::Deadlocked)
    task_.failWith(failure(CUDA_ERROR_LAUNCH_TIMEOUT, "deadlock: " + runner.describeDeadlock()));
}

}  // namespace heddle::device
