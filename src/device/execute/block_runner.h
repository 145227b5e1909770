// Runs the clusters of a compiled kernel of any form, one at a time, on the calling thread. In a launch without
// clusters each block is one, and where this file says block it means the cluster and its index in the grid of those.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "abi/frame.h"
#include "device/execute/environment.h"
#include "support/error.h"

namespace heddle::device {

class BlockObserver;

enum class Outcome : uint8_t {
  Done,
  Parked,      ///< All that can run in the block is polling. Let other blocks run, then call `resume`.
  Faulted,     ///< See `fault`.
  Stopped,     ///< Environment::serve ended the kernel.
  Deadlocked,  ///< The block's live threads all wait for each other. See `describeDeadlock`.
};

struct BlockFault {
  abi::Fault kind = abi::Fault::Trap;
  /// Generic: an offset into shared, local or parameter memory has its window's base added, where that is known.
  uint64_t address = 0;
  abi::Extent block = {};
  /// Exact on the thread tier. On the warp tier it is some thread of the warp, or (0,0,0) for Form::Blocks.
  abi::Extent thread = {};
};

/// Lanes that wait at a barrier or a warp operation, or that poll.
struct Wait {
  uint32_t warp;
  uint32_t lanes;
  abi::Sync sync;
  uint32_t mbarrier = 0;  ///< The shared address that the first lane names in a Sync::Phase.
};

/// The state of one resident block: its buffers, stacks and scheduler. Buffers only grow, so a runner that is kept
/// allocates nothing after its first launches. A worker needs one runner, and one more for each block that it parks.
class BlockRunner {
 public:
  BlockRunner();
  ~BlockRunner();

  /// Gets ready for a launch's blocks, and abandons any parked one. The three must outlive the runs.
  /// `launch.host` must be `host()`. It fails only when memory runs out.
  Status bind(const abi::Kernel& kernel, const abi::Launch& launch, Environment& environment);

  /// The one that it was last bound to.
  const abi::Kernel* kernel() const;
  /// After `bind`. Code with probes needs an observer for each block of a cluster, which must outlive the runs.
  void setObservers(const std::function<BlockObserver*()>& next);
  /// After `bind`: warps take their turns in an order that depends on the seed and the block, and asynchronous work is
  /// done as late as it may be.
  void shuffleWarps(uint64_t seed);

  /// Runs `count` blocks in a row along x from `first`, until all are done or one of them has another outcome.
  Outcome run(abi::Extent first, uint32_t count);
  /// After Parked, on the same OS thread: gives the parked block another turn. Done means that this one block is.
  Outcome resume();

  /// After Parked: the block that is parked. The blocks of the row after it have not started, and this runner will not
  /// start them: hand them to another.
  abi::Extent current() const;
  /// The index in the grid of the first block of the cluster that runs, or ran last.
  abi::Extent firstBlock() const;
  /// After Parked: whether the turn did more than repeat the polling of the turn before. A hint for backing off.
  bool progressed() const;
  /// After Parked: a hash of all that the block's threads hold.
  std::string digest() const;
  const BlockFault& fault() const;
  /// A sentence that says who waits for what.
  std::string describeDeadlock() const;

  /// After Parked: tells the observer that the block will never go on.
  void giveUp();

  static const abi::Host& host();

 private:
  class Cluster;
  std::unique_ptr<Cluster> cluster_;
};

}  // namespace heddle::device
