#include "device/execute/block_runner.h"

#include <fmt/core.h>

#include "abi/result.h"
#include "device/execute/mix_bits.h"
#include "device/execute/resident_block.h"
#include "device/memory/access_fault.h"
#include "device/observe/observer.h"
#include "device/units/async_unit.h"
#include "support/hash.h"

namespace heddle::device {
namespace {

/// How often a cluster's polling lanes are woken in one turn, even though they get somewhere.
constexpr uint32_t kMaxRoundsInTurn = 64;
/// A GPU's wait for a phase gives up after some microseconds, and a program may do something else then. One that has
/// only waited again so many times is in a deadlock.
constexpr uint32_t kMostTimeouts = 1 << 14;
/// While others poll, a wait for a phase times out once in so many turns.
constexpr uint32_t kTurnsForTimeout = 1024;

}  // namespace

class BlockRunner::Cluster : public ClusterState {
 public:
  Status bind(const abi::Kernel& code, const abi::Launch& launch, Environment& device) {
    kernel = &code;
    environment = &device;
    async = &async_;
    seed.reset();
    const uint32_t size = threadsOf(launch.cluster);
    while (all_.size() < size) all_.push_back(std::make_unique<ResidentBlock>(*this, all_.size()));
    blocks = {all_.data(), size};
    if (size > 1 && !windows_.reserve(size_t{size} * abi::kClusterStride))
      return failure(CUDA_ERROR_OUT_OF_MEMORY, "there is no room for a cluster's shared memory");
    for (const auto& block : blocks) HEDDLE_TRY(block->bind(launch, size > 1 ? windows_.data() : nullptr));
    return {};
  }

  Outcome run(abi::Extent first, uint32_t count) {
    if (kernel->form == abi::Form::Blocks && blocks.size() == 1 && !isObserved()) {
      blocks[0]->index = first;
      async_.start(blocks, /*defers=*/false);
      return guarded([&] { return blocks[0]->runWhole(count), Outcome::Done; });
    }
    for (current = first; count != 0; --count, ++current.x) {
      start();
      if (const Outcome outcome = resume(); outcome != Outcome::Done) return outcome;
    }
    return Outcome::Done;
  }

  Outcome resume() {
    return told(guarded([&] {
      if (kernel->form != abi::Form::Blocks) return runTurn();
      for (const auto& block : blocks) block->runWhole(1);
      return Outcome::Done;
    }));
  }

  /// Tells the observers how a turn has ended.
  Outcome told(Outcome outcome) const {
    if (!isObserved()) return outcome;
    for (const auto& block : blocks) {
      if (outcome == Outcome::Done) block->observer->onBlockEnd();
      if (outcome == Outcome::Faulted && block->index == fault.block) block->observer->onFault(fault);
      if (outcome == Outcome::Deadlocked && !block->scheduler().isDone())
        block->observer->onDeadlock(block->scheduler().waits());
    }
    return outcome;
  }

  std::span<const std::unique_ptr<ResidentBlock>> blocks;
  abi::Extent current = {};
  bool progressed = false;
  std::optional<uint64_t> seed;

 private:
  bool isObserved() const { return blocks[0]->observer != nullptr; }

  template <class Body>
  Outcome guarded(Body body) {
    const RunningBlock running(*blocks[0], *kernel);
    ending = Outcome::Done;
    if (setjmp(escape) != 0) return ending;
    return body();
  }

  void start() {
    const abi::Extent size = blocks[0]->launch->cluster;
    for (const auto& block : blocks) {
      const uint32_t rank = block->rank;
      const abi::Extent index = blocks.size() == 1 ? current
                                                   : abi::Extent{current.x * size.x + rank % size.x,
                                                                 current.y * size.y + rank / size.x % size.y,
                                                                 current.z * size.z + rank / size.x / size.y};
      block->index = index;
      if (kernel->form != abi::Form::Blocks)
        block->start(seed ? mixBits(mixBits(mixBits(*seed + index.x) + index.y) + index.z) | 1 : 0);
      if (isObserved()) block->observer->onBlockStart(index);
    }
    async_.start(blocks, seed.has_value());
    timeouts = turns_ = 0;
    firstRank_ = seed ? mixBits(*seed + current.x) % blocks.size() : 0;
  }

  template <class Test>
  uint32_t countBlocks(Test test) const {
    return std::ranges::count_if(blocks, [&](const auto& block) { return std::invoke(test, block->scheduler()); });
  }

  /// Until all threads of the cluster wait or poll.
  void runReady() {
    for (bool hasRun = true; hasRun && ending == Outcome::Done;) {
      hasRun = false;
      for (size_t turn = 0; turn < blocks.size() && ending == Outcome::Done; ++turn) {
        ResidentBlock& block = *blocks[(firstRank_ + turn) % blocks.size()];
        block.prepareStacks();
        hasRun |= block.runReady() && blocks.size() > 1;
      }
      if (hasRun || ending != Outcome::Done) continue;
      if (countBlocks(&BlockScheduler::hasArrivedInCluster) == blocks.size() &&
          countBlocks(&BlockScheduler::passClusterBarrier) != 0) {
        for (const auto& block : blocks) isObserved() ? block->observer->onClusterArrived() : void();
        hasRun = true;
      }
      hasRun = hasRun || async_.completeAwaited();
    }
  }

  void timeOutPhases() {
    for (const auto& block : blocks) block->scheduler().timeOutPhases();
  }

  Outcome runTurn() {
    progressed = false;
    for (uint32_t round = 0; round < kMaxRoundsInTurn;) {
      runReady();
      if (ending != Outcome::Done) return ending;
      if (countBlocks(&BlockScheduler::isDone) == blocks.size()) return async_.completeAll(), Outcome::Done;
      if (countBlocks(&BlockScheduler::isPolling) == 0) {
        if (async_.completeAll()) continue;
        if (countBlocks(&BlockScheduler::awaitsPhase) == 0 || ++timeouts > kMostTimeouts) return Outcome::Deadlocked;
        timeOutPhases();
      } else if (countBlocks(&BlockScheduler::wakePollers) != 0 || async_.completeAll()) {
        progressed = true;
        ++round;
      } else {
        if (++turns_ % kTurnsForTimeout == 0) timeOutPhases();
        break;
      }
    }
    return Outcome::Parked;
  }

  std::vector<std::unique_ptr<ResidentBlock>> all_;
  PaddedBuffer windows_;
  uint32_t firstRank_ = 0;
  uint32_t turns_ = 0;
  AsyncUnit async_{*this};
};

BlockRunner::BlockRunner() : cluster_(std::make_unique<Cluster>()) {}
BlockRunner::~BlockRunner() = default;

Status BlockRunner::bind(const abi::Kernel& kernel, const abi::Launch& launch, Environment& environment) {
  return cluster_->bind(kernel, launch, environment);
}

void BlockRunner::setObservers(const std::function<BlockObserver*()>& next) {
  for (const auto& block : cluster_->blocks) {
    block->sink = block->observer = next();
    if (block->observer != nullptr) block->observer->block = block.get();
  }
}

Outcome BlockRunner::run(abi::Extent first, uint32_t count) { return cluster_->run(first, count); }
Outcome BlockRunner::resume() { return cluster_->resume(); }
const abi::Kernel* BlockRunner::kernel() const { return cluster_->kernel; }
void BlockRunner::shuffleWarps(uint64_t seed) { cluster_->seed = seed; }
void BlockRunner::giveUp() { cluster_->told(Outcome::Deadlocked); }
abi::Extent BlockRunner::current() const { return cluster_->current; }
abi::Extent BlockRunner::firstBlock() const { return cluster_->blocks[0]->index; }
bool BlockRunner::progressed() const { return cluster_->progressed; }
const BlockFault& BlockRunner::fault() const { return cluster_->fault; }
const abi::Host& BlockRunner::host() { return ResidentBlock::host(); }

std::string BlockRunner::digest() const {
  std::string all;
  for (const auto& block : cluster_->blocks) all = hashOf({all, block->digest()});
  return all;
}

std::string BlockRunner::describeDeadlock() const {
  constexpr uint32_t kMostBlocks = 2;
  std::string text;
  uint32_t told = 0;
  for (const auto& block : cluster_->blocks) {
    if (block->scheduler().isDone() || ++told > kMostBlocks) continue;
    const auto [x, y, z] = block->index;
    text +=
        fmt::format("{}the threads of block ({},{},{}) wait for {}: {}", text.empty() ? "" : ". And ", x, y, z,
                    cluster_->blocks.size() == 1 ? "each other" : "their cluster", block->scheduler().describeWaits());
  }
  return text;
}

}  // namespace heddle::device
