// Receives the probes of one worker's blocks, and hands each to the check that it concerns.
#pragma once

#include "tools/check/async/pipelines.h"

namespace heddle::check {

class BlockCheck final : public device::BlockObserverOf<BlockCheck> {
 public:
  explicit BlockCheck(LaunchCheck& launch);

  void onBlockStart(abi::Extent index) override;
  void onBlockEnd() override;
  void onFault(const device::BlockFault& /*fault*/) override { witness_.progress().step(false); }
  void onProbe(const abi::Probe& probe);
  void onDeadlock(std::span<const device::Wait> waits) override;

  void onService(abi::Service service, uint32_t warp, uint32_t lanes, device::WarpWords words) override;
  void onIssue(const device::AsyncIssue& issue) override;
  void onPhasePassed(uint32_t warp, uint32_t lanes, uint32_t mbarrier) override;
  void onClusterArrived() override { cluster_->barrier.ended = cluster_->barrier.arrived; }

 private:
  /// Those who have come to a barrier with a number, since it last let any go.
  struct NamedBarrier {
    Knowledge arrived;
    std::array<uint32_t, 32> waiting = {};
  };

  void offerExample();
  /// Under abi::kProbeLaterBlocks, where barriers have no probes.
  void passRounds();
  void onUnusualAccess(const abi::Probe& probe, const abi::ProbeSite& site);
  void onValue(const abi::Probe& probe, const abi::ProbeSite& site);
  void noteIndex(const abi::Probe& probe, abi::CheckedValue what);
  Stage stageOf(uint32_t thread) const;
  void onRareProbe(const abi::Probe& probe, const abi::ProbeSite& site);
  void onNamedBarrier(const abi::Probe& probe, const abi::ProbeSite& site);
  void onStrongAccess(const abi::Probe& probe, const abi::ProbeSite& site);
  /// Names an address among the flags of the launch.
  uint64_t flagAt(abi::Space space, uint64_t address) const;

  LaunchCheck& launch_;
  const abi::ProbeSite* sites_;
  Witness witness_;
  BlockOrder order_;
  Waits waits_;
  Accesses accesses_;
  SharedHazards hazards_;
  Pipelines pipelines_;
  /// The launch has asynchronous work, clusters or stages.
  const bool isUnusual_;
  std::vector<uint8_t> earlyMarks_;  // Those of shared memory at the first barrier of the launch's first block.
  uint32_t roundTold_ = 0;           // To `order_`.
  std::shared_ptr<Cluster> cluster_;
  std::map<uint32_t, NamedBarrier> namedBarriers_;
};

}  // namespace heddle::check
