// Follows one block's asynchronous operations from their issue to the waits that end them.
#pragma once

#include "tools/check/async/shared_hazards.h"

namespace heddle::check {

class Pipelines {
 public:
  Pipelines(LaunchCheck& launch, BlockOrder& order, Accesses& accesses, SharedHazards& hazards, Witness& witness)
      : launch_(launch), order_(order), accesses_(accesses), hazards_(hazards), witness_(witness) {}

  void startBlock(Cluster& cluster);

  /// At an abi::ProbeKind::Issue.
  void approach(const abi::Probe& probe);
  /// That of the thread's latest one.
  uint32_t siteOfThread(uint32_t thread) const { return threads_.empty() ? 0 : threads_[thread].site; }

  // See device::BlockObserver.
  void onService(abi::Service service, uint32_t warp, uint32_t lanes, device::WarpWords words);
  void onIssue(const device::AsyncIssue& issue);
  void onPhasePassed(uint32_t warp, uint32_t lanes, uint32_t address);

  // See abi::CheckedValue.
  void useProduct(const abi::Probe& probe);
  void holdProduct(const abi::Probe& probe);
  void useLocal(const abi::Probe& probe);

 private:
  struct Thread {
    uint32_t site = 0;
    /// The ticks at which it committed the groups that it has not waited for.
    std::array<std::vector<Tick>, kActivities> groups;
    /// The products whose results lie in its local memory, by the address.
    std::map<uint32_t, uint32_t> held;
  };

  void commit(abi::GroupKind kind, uint32_t warp, uint32_t lanes);
  /// Gives the tick before which all is then over, or 0.
  Tick await(uint32_t thread, Activity activity, uint64_t mostPending);
  void awaitGroups(uint32_t warp, uint32_t lanes, device::WarpWords words);
  void changeMbarriers(uint32_t warp, uint32_t lanes, device::WarpWords words);
  void arriveAfterCopies(uint32_t warp, uint32_t lanes, device::WarpWords words);
  void checkAlignment(uint32_t thread, uint32_t side, uint64_t address, uint32_t alignment);
  void checkProduct(uint32_t site, uint32_t thread, uint32_t number);

  LaunchCheck& launch_;
  BlockOrder& order_;
  Accesses& accesses_;
  SharedHazards& hazards_;
  Witness& witness_;
  Cluster* cluster_ = nullptr;
  std::vector<Thread> threads_;                       // Empty in a kernel that issues nothing.
  std::array<std::vector<AsyncAccess>, 8> products_;  // Those of each warpgroup.
  uint32_t fencedWarps_ = 0;                          // Those that have passed a `wgmma.fence`.
};

}  // namespace heddle::check
