// One block of the cluster that a runner holds: its buffers, its stacks and its scheduler.
#pragma once

#include <csetjmp>

#include "device/execute/block_memory.h"
#include "device/execute/block_scheduler.h"
#include "device/execute/thread_stacks.h"

namespace heddle::device {

class AsyncUnit;

/// What the blocks of a cluster share.
struct ClusterState {
  const abi::Kernel* kernel = nullptr;
  Environment* environment = nullptr;
  AsyncUnit* async = nullptr;
  /// How often waits for a phase have timed out, since anything happened that might end one.
  uint32_t timeouts = 0;
  /// A fault leaves by this. Nothing on the way has a destructor.
  std::jmp_buf escape;
  Outcome ending = Outcome::Done;
  BlockFault fault;
};

/// It is the abi::Block that generated code sees, so the host's functions find it from that.
class ResidentBlock final : public abi::Block, private WaitServer {
 public:
  ResidentBlock(ClusterState& cluster, uint32_t rankInCluster) : Block{.rank = rankInCluster}, cluster_(cluster) {}

  /// See BlockMemory::bind.
  Status bind(const abi::Launch& launch, std::byte* clusterShared);
  /// With a seed other than 0, its warps take their turns in a random order.
  void start(uint64_t seed);
  /// Until none of its lanes can run, or the kernel ends. Says whether any ran.
  bool runReady();
  /// For abi::Form::Blocks.
  void runWhole(uint32_t count);
  /// Before a turn.
  void prepareStacks();

  const BlockMemory& memory() const { return memory_; }
  BlockScheduler& scheduler() { return scheduler_; }
  WarpWords wordsOf(uint32_t warp) const { return {exchange, cluster_.kernel->exchangeWords, warp}; }
  std::string digest() const;
  /// Runs `work`, and ends the kernel if that throws a UnitFault.
  template <class Work>
  void withUnits(Work work) {
    UnitFault thrown = {};
    try {
      return work();
    } catch (const UnitFault& fault) {
      thrown = fault;
    }
    raise(thrown.kind, thrown.address);
  }

  static const abi::Host& host();

  BlockObserver* observer = nullptr;

 private:
  // The functions of abi::Host.
  std::byte* translate(uint64_t address, uint32_t bytes);
  void transfer(abi::Transfer* transfer);
  [[noreturn]] void raise(abi::Fault kind, uint64_t address);
  void serve(uint32_t warp, uint32_t lanes, abi::Service service);
  void collect(uint32_t warp, uint32_t lanes, abi::Sync sync) override;
  void park(uint32_t warp, uint32_t lanes, uint32_t point, abi::Sync sync);
  /// A plain function that calls `kMember` on the block.
  template <auto kMember, class... Arguments>
  static auto forward(abi::Block* block, Arguments... arguments) {
    return (static_cast<ResidentBlock*>(block)->*kMember)(arguments...);
  }

  uint32_t passPhase(uint32_t warp, uint32_t lanes) override;
  void takeWarpgroupSteps(uint32_t firstWarp) override;
  std::string describePhase(uint32_t warp, uint32_t lane) const override;

  template <class Function>
  Function* entry() const {
    return reinterpret_cast<Function*>(cluster_.kernel->entry);
  }
  bool hasStacks() const { return cluster_.kernel->form == abi::Form::Threads; }
  uint32_t runBatch(const Batch& batch);
  std::byte* locate(const abi::Transfer& transfer, uint64_t address);
  [[noreturn]] void end(Outcome outcome);

  ClusterState& cluster_;
  uint32_t runningWarp_ = 0;
  bool isOnThreadStack_ = false;
  BlockMemory memory_;
  ThreadStacks stacks_;
  BlockScheduler scheduler_{*this};
};

}  // namespace heddle::device
