// The hazards in one block's shared memory that come from asynchronous work and from the other blocks of its cluster.
#pragma once

#include "tools/check/async/cluster.h"
#include "tools/check/memory/accesses.h"

namespace heddle::check {

/// Its methods take addresses as this block's threads give them, which may lie in any block of the cluster.
class SharedHazards {
 public:
  SharedHazards(LaunchCheck& launch, BlockOrder& order, Accesses& accesses, Witness& witness);

  /// After the order has started its block.
  void startBlock(Cluster& cluster, uint32_t rank);
  /// After all blocks of the cluster have ended.
  void endBlock();

  /// For a probe of shared memory. Checks the lanes that reach another block in full, and gives the others.
  uint32_t checkAccess(const abi::Probe& probe);
  /// What one bulk operation reads or writes in shared memory. `issuers` must each be ordered after what it meets.
  void checkSpan(const device::Span& span, const AsyncAccess& access, std::span<const uint32_t> issuers);
  /// For what a thread does to an mbarrier. Null if it was never initialised, which is reported.
  Mbarrier* useMbarrier(const LaneAccess& access);

  /// From the start of the cluster's first window.
  uint32_t placeOf(uint64_t address) const { return address + rank_ * abi::kClusterStride; }
  bool isOver(const AsyncAccess& access, uint32_t thread) const;
  /// Fills in the variable at the place, and the offset of the finding's first event.
  void describe(uint32_t place, findings::Finding& finding) const;

 private:
  /// An address in the block that has it.
  struct Target {
    SharedHazards& owner;
    uint32_t offset;
  };
  struct Visit {
    AsyncAccess access;
    uint32_t offset;
  };

  Target locate(uint64_t address);
  /// The owner must have started by now, and must not exit before the access is over.
  void visit(const Target& target, const AsyncAccess& access);
  void compareInFlight(const Target& target, uint32_t bytes, const LaneAccess& access);
  void compareOne(const Target& target, AsyncAccess& old, const LaneAccess& access);
  void compareCells(const Target& target, const Region& region, const LaneAccess& access);
  findings::Ordering whatIsMissing(const AsyncAccess& old) const;
  void noteRace(const Target& target, Cell old, uint32_t oldBlock, const LaneAccess& access,
                findings::Ordering ordering);
  AsyncAccess accessNow(const LaneAccess& access, Activity activity) const {
    return {
        .cell = makeCell(order_.now(), access.site, 0, access.thread), .block = witness_.block(), .activity = activity};
  }
  const abi::ProbeSite& siteAt(uint32_t index) const { return launch_.table().sites[index]; }

  LaunchCheck& launch_;
  BlockOrder& order_;
  Accesses& accesses_;
  Witness& witness_;
  Cluster* cluster_ = nullptr;
  uint32_t rank_ = 0;
  InFlight inFlight_;
  /// The latest of each strand that this block must outlast.
  std::map<Strand, Visit> visits_;
  /// For each warp of a warpgroup: what its lane last found to be over. Neighbouring words mostly have the same.
  struct Passed {
    Cell cell = 0;
    uint32_t thread = 0;
  };
  std::array<Passed, 4> passedAsync_, passedCells_;
};

}  // namespace heddle::check
