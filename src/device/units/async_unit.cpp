#include "device/units/async_unit.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "device/observe/observer.h"
#include "device/units/mbarrier.h"
#include "device/units/tile_unit.h"

namespace heddle::device {
namespace {

using abi::GroupKind;
using abi::MbarrierAction;
using abi::Service;

constexpr uint32_t kWarpgroupThreads = kWarpgroupWarps * abi::kWarpSize;

/// A warpgroup's step with its inputs as they are now, in transient words of its own.
class HeldStep {
 public:
  HeldStep(const abi::TileStep& step, const std::array<WarpTiles, kWarpgroupWarps>& warps)
      : step_(step), warps_(warps) {
    const uint32_t count = abi::arityOf(step.op, step.form).inputs;
    for (const WarpTiles& tiles : warps) {
      for (uint32_t input = 0; input < count; ++input) inputs_.push_back(tiles[step.inputs[input]]);
    }
    std::iota(step_.inputs.begin(), step_.inputs.end(), 0);
    step_.aNumber = step_.bNumber = 0;
  }

  void take(const BlockMemory& memory, Numerics numerics) {
    for (uint32_t warp = 0; warp < kWarpgroupWarps; ++warp)
      warps_[warp].transient = &inputs_[warp * inputs_.size() / kWarpgroupWarps];
    takeSteps({&step_, 1}, warps_, memory, numerics);
  }

 private:
  abi::TileStep step_;
  std::array<WarpTiles, kWarpgroupWarps> warps_;
  std::vector<TileWord> inputs_;
};

}  // namespace

void AsyncUnit::start(std::span<const std::unique_ptr<ResidentBlock>> blocks, bool defers) {
  blocks_ = blocks;
  defers_ = defers;
  groups_.clear();
  signalling_.clear();
}

void AsyncUnit::serve(ResidentBlock& block, uint32_t warp, uint32_t lanes, Service service) {
  if (service == Service::Copy) return copy(block, warp, lanes);
  if (service == Service::ClusterArrive) return block.scheduler().arriveAtClusterBarrier(warp, lanes);
  if (abi::effectOf(service) == abi::ServiceEffect::Orders && !defers_) return;
  for (const uint32_t lane : Bits(lanes)) serveThread({block, warp * abi::kWarpSize + lane}, service);
}

void AsyncUnit::serveThread(const Issuer& issuer, Service service) {
  switch (service) {
    case Service::BulkCopy:
      return copyBulk(issuer);
    case Service::TensorCopy:
      return copyTensor(issuer);
    case Service::AsyncStore:
      return store(issuer);
    case Service::Commit:
      ++groupsOf(issuer, static_cast<GroupKind>(issuer.word(0))).committed;
      return;
    case Service::WaitGroup:
      return waitForGroups(issuer, static_cast<GroupKind>(issuer.word(0)), issuer.word(1));
    case Service::FinishProducts: {
      std::deque<Grouped>& pending =
          groupsOf({issuer.block, issuer.thread / kWarpgroupThreads * kWarpgroupThreads}, GroupKind::Products).pending;
      for (; !pending.empty(); pending.pop_front()) pending.front().work();
      return;
    }
    case Service::ArriveAfterCopies:
      return arriveAfterCopies(issuer);
    case Service::Mbarrier:
      issuer.word(0) = change(issuer.block, issuer.word(1), abi::unpack<abi::MbarrierChange>(issuer.word(0)).action,
                              issuer.word(2), issuer.word(3));
      return;
    default:  // All work sees memory as it is, so a fence between proxies has nothing to do.
      return;
  }
}

uint64_t AsyncUnit::change(ResidentBlock& block, uint32_t mbarrier, MbarrierAction action, uint32_t count,
                           uint32_t bytes) {
  abi::Mbarrier state = {};
  std::byte* place = block.memory().shared(mbarrier, sizeof state, sizeof state);
  std::memcpy(&state, place, sizeof state);
  const auto before = std::bit_cast<uint64_t>(state);
  cluster_.timeouts = 0;
  const bool endsPhase = changeMbarrier(state, action, count, bytes);
  std::memcpy(place, &state, sizeof state);
  if (endsPhase) blocks_[(place - block.clusterShared) / abi::kClusterStride]->scheduler().passPhases();
  return before;
}

void AsyncUnit::inGroup(const Issuer& issuer, GroupKind kind, Work work) {
  if (!defers_) return work();
  Groups& groups = groupsOf(issuer, kind);
  groups.pending.push_back({groups.committed, std::move(work)});
}

void AsyncUnit::signalling(ResidentBlock& block, uint32_t mbarrier, Work work) {
  defers_ ? signalling_.push_back({&block, mbarrier, std::move(work)}) : work();
}

void AsyncUnit::waitForGroups(const Issuer& issuer, GroupKind kind, uint64_t mostPending) {
  const uint64_t committed = groupsOf(issuer, kind).committed;
  const uint32_t owner =
      kind == GroupKind::Products ? issuer.thread / kWarpgroupThreads * kWarpgroupThreads : issuer.thread;
  std::deque<Grouped>& pending = groupsOf({issuer.block, owner}, kind).pending;
  for (; !pending.empty() && pending.front().group + mostPending < committed; pending.pop_front())
    pending.front().work();
}

void AsyncUnit::arriveAfterCopies(const Issuer& issuer) {
  ResidentBlock& block = issuer.block;
  const uint32_t mbarrier = issuer.word(0);
  if (issuer.word(1) == 0) change(block, mbarrier, MbarrierAction::Arrive, -1, 0);
  if (!defers_) return void(change(block, mbarrier, MbarrierAction::Arrive, 1, 0));
  // A wait for their group may come first, so whichever does takes them.
  const auto copies = std::make_shared<std::vector<Work>>();
  const Work finish = [copies] {
    for (const Work& work : std::exchange(*copies, {})) work();
  };
  for (Grouped& each : groupsOf(issuer, GroupKind::Copies).pending) copies->push_back(std::exchange(each.work, finish));
  signalling(block, mbarrier, [=, this, &block] {
    finish();
    change(block, mbarrier, MbarrierAction::Arrive, 1, 0);
  });
}

void AsyncUnit::multiply(ResidentBlock& block, uint32_t firstWarp) {
  const auto tilesOf = [&](uint32_t warp) { return WarpTiles(block, *cluster_.kernel, firstWarp + warp); };
  const std::array<WarpTiles, kWarpgroupWarps> warps = {tilesOf(0), tilesOf(1), tilesOf(2), tilesOf(3)};
  const Numerics numerics = cluster_.environment->numerics();
  const uint64_t table = block.wordsOf(firstWarp)(0, 0);
  const std::span<const abi::TileStep> steps = stepsAt(table);
  // PTX wants all four at the same instruction.
  for (uint32_t warp = 1; warp < kWarpgroupWarps; ++warp) {
    if (block.wordsOf(firstWarp + warp)(0, 0) != table) throw UnitFault{abi::Fault::IllegalInstruction, 0};
  }
  const Issuer issuer = {block, firstWarp * abi::kWarpSize};
  if (block.observer != nullptr)
    block.observer->onIssue({.thread = issuer.thread, .spans = spansOf(steps, warps), .group = GroupKind::Products});
  if (!defers_) return takeSteps(steps, warps, block.memory(), numerics);
  for (const abi::TileStep& step : steps)
    inGroup(issuer, GroupKind::Products,
            [held = HeldStep(step, warps), &block, numerics]() mutable { held.take(block.memory(), numerics); });
}

bool AsyncUnit::completeAwaited() {
  const auto isAwaited = [&](const Signalling& each) {
    const uint32_t place = each.mbarrier + each.block->rank * abi::kClusterStride;
    return blocks_[place / abi::kClusterStride % blocks_.size()]->scheduler().awaitsPhaseOf(
        [&](uint32_t address) { return address == place % abi::kClusterStride; });
  };
  const auto found = std::ranges::find_if(signalling_, isAwaited);
  if (found == signalling_.end()) return false;
  found->block->withUnits(std::cref(found->work));
  signalling_.erase(found);
  return true;
}

bool AsyncUnit::completeAll() {
  bool hadAny = !signalling_.empty();
  for (; !signalling_.empty(); signalling_.pop_front())
    signalling_.front().block->withUnits(std::cref(signalling_.front().work));
  for (auto& [key, groups] : groups_) {
    hadAny |= !groups.pending.empty();
    for (; !groups.pending.empty(); groups.pending.pop_front())
      blocks_[std::get<0>(key)]->withUnits(std::cref(groups.pending.front().work));
  }
  return hadAny;
}

}  // namespace heddle::device
