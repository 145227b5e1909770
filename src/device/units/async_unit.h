// A cluster's asynchronous work and its mbarriers. Work is done as it is issued, or else as late as it may be, so that
// a missing wait shows.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>

#include "device/execute/resident_block.h"
#include "device/observe/async_events.h"

namespace heddle::device {

class AsyncUnit {
 public:
  explicit AsyncUnit(ClusterState& cluster) : cluster_(cluster) {}

  /// Forgets all that is pending.
  void start(std::span<const std::unique_ptr<ResidentBlock>> blocks, bool defers);

  // These two throw a UnitFault.
  void serve(ResidentBlock& block, uint32_t warp, uint32_t lanes, abi::Service service);
  /// For a warpgroup that stands at an abi::Sync::WarpgroupTiles.
  void multiply(ResidentBlock& block, uint32_t firstWarp);

  /// Does the oldest work that signals an mbarrier which a thread waits for. Both say whether there was any.
  bool completeAwaited();
  bool completeAll();

 private:
  using Work = std::function<void()>;
  struct Grouped {
    uint64_t group;  ///< How many its thread had committed before.
    Work work;
  };
  struct Signalling {
    ResidentBlock* block;
    uint32_t mbarrier;
    Work work;
  };
  struct Groups {
    uint64_t committed = 0;
    std::deque<Grouped> pending;
  };
  /// The thread that asks, and its operands.
  struct Issuer {
    ResidentBlock& block;
    uint32_t thread;
    uint64_t& word(uint32_t index) const {
      return block.wordsOf(thread / abi::kWarpSize)(index, thread % abi::kWarpSize);
    }
  };

  void serveThread(const Issuer& issuer, abi::Service service);
  // In async_copies.cpp.
  void copy(ResidentBlock& block, uint32_t warp, uint32_t lanes);
  void copyBulk(const Issuer& issuer);
  void copyTensor(const Issuer& issuer);
  void store(const Issuer& issuer);

  /// Has `work` done, which moves `bytes` bytes to the shared address that it is given, for each block in `ranks` or
  /// else once. `spans` gives what it touches.
  void deliver(const Issuer& issuer, abi::CopyForm form, uint32_t target, uint32_t mbarrier, uint32_t ranks,
               uint32_t bytes, const std::function<void(uint32_t)>& work,
               const std::function<std::vector<Span>(uint32_t)>& spans);
  void inGroup(const Issuer& issuer, abi::GroupKind kind, Work work);
  void signalling(ResidentBlock& block, uint32_t mbarrier, Work work);
  void waitForGroups(const Issuer& issuer, abi::GroupKind kind, uint64_t mostPending);
  void arriveAfterCopies(const Issuer& issuer);
  Groups& groupsOf(const Issuer& issuer, abi::GroupKind kind) {
    return groups_[{issuer.block.rank, issuer.thread, kind}];
  }
  /// Gives the state before.
  uint64_t change(ResidentBlock& block, uint32_t mbarrier, abi::MbarrierAction action, uint32_t count, uint32_t bytes);

  ClusterState& cluster_;
  std::span<const std::unique_ptr<ResidentBlock>> blocks_;
  bool defers_ = false;
  /// By rank, thread and kind. A warpgroup's products are pending with its first thread.
  std::map<std::tuple<uint32_t, uint32_t, abi::GroupKind>, Groups> groups_;
  std::deque<Signalling> signalling_;
};

}  // namespace heddle::device
