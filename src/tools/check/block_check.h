// Receives the probes of one worker's blocks, and hands each to the check that it concerns.
#pragma once

#include "tools/check/memory/accesses.h"

namespace heddle::check {

class BlockCheck final : public device::BlockObserverOf<BlockCheck> {
 public:
  explicit BlockCheck(LaunchCheck& launch);

  void onBlockStart(abi::Extent index) override;
  void onBlockEnd() override { witness_.progress().endBlock(); }
  void onFault(const device::BlockFault& /*fault*/) override { witness_.progress().step(false); }
  void onProbe(const abi::Probe& probe);
  void onDeadlock(std::span<const device::Wait> waits) override { waits_.onDeadlock(waits); }

  void onService(abi::Service service, uint32_t warp, uint32_t lanes, device::WarpWords words) override;
  void onIssue(const device::AsyncIssue& issue) override;
  void onPhasePassed(uint32_t warp, uint32_t lanes, uint32_t mbarrier) override;
  void onClusterArrived() override { order_.passBarrier(), accesses_.passBarrier(); }

 private:
  void onRareProbe(const abi::Probe& probe, const abi::ProbeSite& site);
  void onNamedBarrier(const abi::Probe& probe, const abi::ProbeSite& site);
  void onStrongAccess(const abi::Probe& probe, const abi::ProbeSite& site);
  /// Names an address, or a barrier, among the flags of the launch.
  uint64_t flagAt(abi::Space space, uint64_t address) const;

  LaunchCheck& launch_;
  const abi::ProbeSite* sites_;
  Witness witness_;
  BlockOrder order_;
  Waits waits_;
  Accesses accesses_;
};

}  // namespace heddle::check
