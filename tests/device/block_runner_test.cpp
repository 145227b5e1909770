// Kernels written in C++ against the ABI, so that the scheduler is tested without any compiler.
#include "device/execute/block_runner.h"

#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "abi/matrix.h"

namespace heddle::device {
namespace {

using abi::Sync;
using Log = std::vector<uint32_t>;

constexpr uint32_t kWords = 8;
constexpr uint32_t kAllLanes = ~0U;

struct Thread {
  abi::Block* block;
  uint32_t index;

  uint64_t& word(uint32_t which) const { return block->exchange[(index / 32 * kWords + which) * 32 + index % 32]; }

  uint64_t wait(uint32_t point, Sync sync, std::initializer_list<uint64_t> operands = {}) const {
    uint32_t next = 0;
    for (const uint64_t operand : operands) word(next++) = operand;
    block->launch->host.park(block, index / 32, 1U << index % 32, point, sync);
    return word(0);
  }
};

class BlockRunnerTest : public testing::Test, public Environment {
 protected:
  std::byte* translate(uint64_t /*address*/, uint32_t /*bytes*/) override { return nullptr; }
  bool serve(abi::Service /*service*/, Caller& caller) override {
    log_.push_back(caller.threadIndex().x);
    return false;
  }

  Outcome launch(abi::Form form, void* entry, uint32_t threads, uint32_t blocks = 1) {
    kernel_ = {.entry = entry, .form = form, .exchangeWords = kWords};
    launch_ = {.host = BlockRunner::host(), .grid = {blocks, 1, 1}, .block = {threads, 1, 1}, .cluster = {1, 1, 1}};
    EXPECT_TRUE(runner_.bind(kernel_, launch_, *this));
    return runner_.run({0, 0, 0}, blocks);
  }

  Outcome runThreads(uint32_t threads, std::function<void(Thread)> body, uint32_t blocks = 1) {
    static std::function<void(Thread)> current;
    current = std::move(body);
    abi::RunThread* entry = [](abi::Block* block, uint32_t thread) { current({block, thread}); };
    return launch(abi::Form::Threads, reinterpret_cast<void*>(entry), threads, blocks);
  }

  abi::Kernel kernel_ = {};
  abi::Launch launch_ = {};
  BlockRunner runner_;
  Log log_;
};

TEST_F(BlockRunnerTest, ABarrierCountsThreadsThatExitedAsArrived) {
  const auto body = [&](Thread thread) {
    if (thread.index % 33 == 0) log_.push_back(thread.wait(1, Sync::BarrierCount, {thread.index != 0}));
  };
  EXPECT_EQ(runThreads(130, body), Outcome::Done);
  EXPECT_EQ(log_, (Log{3, 3, 3, 3}));
}

TEST_F(BlockRunnerTest, LanesThatStandEarliestGoFirstAndThenTogether) {
  const auto body = [&](Thread thread) {
    if (thread.index >= 2) log_.push_back(thread.wait(1, Sync::ActiveMask));
    log_.push_back(thread.wait(2, Sync::ActiveMask));
  };
  EXPECT_EQ(runThreads(4, body), Outcome::Done);
  EXPECT_EQ(log_, (Log{12, 12, 15, 15, 15, 15}));
}

TEST_F(BlockRunnerTest, ACollectiveJoinsLanesByMaskAndNotByPlace) {
  log_.resize(4);
  const auto body = [&](Thread thread) {
    const uint32_t pair = thread.index < 2 ? 3 : 12;
    log_[thread.index] = thread.wait(1 + thread.index % 2, Sync::Shuffle, {pair, 10 + thread.index, thread.index ^ 1});
  };
  EXPECT_EQ(runThreads(4, body), Outcome::Done);
  EXPECT_EQ(log_, (Log{11, 10, 13, 12}));
}

TEST_F(BlockRunnerTest, AWarpThatOnlyArrivesGoesOn) {
  const auto body = [&](Thread thread) {
    if (thread.index == 0) thread.wait(1, Sync::NamedArrive, {2, 64});
    if (thread.index == 32) thread.wait(2, Sync::NamedBarrier, {2, 64, 0});
    if (thread.index % 32 == 0) log_.push_back(thread.index);
  };
  EXPECT_EQ(runThreads(96, body), Outcome::Done);
  EXPECT_EQ(log_, (Log{64, 0, 32}));
}

TEST_F(BlockRunnerTest, ADeadlockSaysWhoWaitsForWhat) {
  const auto body = [](Thread thread) { thread.wait(1, thread.index == 0 ? Sync::Warp : Sync::Barrier, {kAllLanes}); };
  EXPECT_EQ(runThreads(2, body), Outcome::Deadlocked);
  EXPECT_EQ(runner_.describeDeadlock(),
            "the threads of block (0,0,0) wait for each other: lanes 0x00000001 of warp 0 wait at a warp operation "
            "with the mask 0xffffffff; lanes 0x00000002 of warp 0 wait at __syncthreads()");
}

TEST_F(BlockRunnerTest, APollingBlockKeepsItsStacksWhileAnotherRuns) {
  bool flag = false;
  const auto body = [&](Thread thread) {
    const volatile uint32_t onStack = thread.index + 10 * thread.block->index.x;
    while (thread.block->index.x == 1 && !flag) thread.wait(1, Sync::Yield);
    log_.push_back(uint32_t{onStack});
  };
  ASSERT_EQ(runThreads(2, body, 3), Outcome::Parked);
  EXPECT_EQ(runner_.current().x, 1U);
  EXPECT_EQ(runner_.resume(), Outcome::Parked);
  EXPECT_FALSE(runner_.progressed());

  BlockRunner other;
  ASSERT_TRUE(other.bind(kernel_, launch_, *this));
  EXPECT_EQ(other.run({2, 0, 0}, 1), Outcome::Done);
  flag = true;
  EXPECT_EQ(runner_.resume(), Outcome::Done);
  EXPECT_EQ(log_, (Log{0, 1, 20, 21, 10, 11}));
}

TEST_F(BlockRunnerTest, AFaultNamesItsThreadAndLeavesTheRunnerUsable) {
  const auto body = [](Thread thread) {
    thread.wait(1, Sync::Barrier);
    if (thread.index >= 37) thread.block->launch->host.translate(thread.block, 0x1002, 4);
  };
  ASSERT_EQ(runThreads(64, body), Outcome::Faulted);
  EXPECT_EQ(runner_.fault().kind, abi::Fault::Misaligned);
  EXPECT_EQ(runner_.fault().thread.x, 37U);
  EXPECT_EQ(runThreads(37, body), Outcome::Done);
}

TEST_F(BlockRunnerTest, AllLanesOfAFailingServiceAreServedAndNoOtherWarp) {
  const auto body = [](Thread thread) {
    if (thread.index % 16 != 0) return;
    thread.wait(1, Sync::Step);
    thread.block->launch->host.serve(thread.block, thread.index / 32, 1U << thread.index % 32, abi::Service::Assert);
  };
  EXPECT_EQ(runThreads(64, body), Outcome::Stopped);
  EXPECT_EQ(log_, (Log{0, 16}));
}

TEST_F(BlockRunnerTest, AWarpMayTakeOnlySomeOfItsLanes) {
  static Log calls;
  abi::ResumeWarp* entry = [](abi::Block* block, uint32_t warp, uint32_t point, uint32_t lanes, uint32_t live) {
    calls.insert(calls.end(), {point, lanes, live});
    const uint32_t taken = lanes & -lanes;
    if (point == 0) block->launch->host.park(block, warp, taken, 1, Sync::Barrier);
    return taken;
  };
  EXPECT_EQ(launch(abi::Form::Warps, reinterpret_cast<void*>(entry), 2), Outcome::Done);
  EXPECT_EQ(calls, (Log{0, 3, 3, /**/ 0, 2, 3, /**/ 1, 3, 3, /**/ 1, 2, 2}));
}

TEST_F(BlockRunnerTest, AFaultLeavesAWholeRowOfBlocks) {
  abi::RunBlocks* entry = [](abi::Block* block, uint32_t /*count*/) {
    block->index.x = 5;
    abi::Transfer transfer = {
        .addresses = {0, 64}, .window = block->shared, .windowBytes = 64, .lanes = 3, .elementBytes = 4, .elements = 1};
    block->launch->host.transfer(block, &transfer);
  };
  ASSERT_EQ(launch(abi::Form::Blocks, reinterpret_cast<void*>(entry), 32, 8), Outcome::Faulted);
  EXPECT_EQ(runner_.fault().address, abi::windowBase(abi::Space::Shared) + 64);
  EXPECT_EQ(runner_.fault().block.x, 5U);
}

}  // namespace
}  // namespace heddle::device
