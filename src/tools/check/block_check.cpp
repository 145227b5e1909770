#include "tools/check/block_check.h"

#include "device/execute/lanes.h"

namespace heddle::check {
namespace {

/// Calls `visit` once for each value that the probe has, with the lanes that have it.
template <class Visit>
void forEachValue(const abi::Probe& probe, Visit visit) {
  if (probe.stride == 0) return visit(probe.first, probe.lanes);
  for (uint32_t rest = probe.lanes; rest != 0;) {
    const uint64_t value = probe.value(std::countr_zero(rest));
    uint32_t alike = 0;
    for (const uint32_t lane : device::Bits(rest)) alike |= probe.value(lane) == value ? device::bitAt(lane) : 0;
    visit(value, alike);
    rest &= ~alike;
  }
}

}  // namespace

BlockCheck::BlockCheck(LaunchCheck& launch)
    : launch_(launch),
      sites_(launch.table().sites),
      witness_(launch),
      order_(launch.process().ticks, launch.ticks(), launch.releases(), launch.threads(), launch.clusterBlocks() > 1),
      waits_(launch, witness_, *this),
      accesses_(launch, order_, waits_, witness_),
      hazards_(launch, order_, accesses_, witness_),
      pipelines_(launch, order_, accesses_, hazards_, witness_),
      isUnusual_(launch.hasAsyncWork() || launch.clusterBlocks() > 1 || launch.firstStage() != Stage::Ordinary ||
                 launch.described().language == findings::kTriton) {
  receive = [](abi::ProbeSink* sink, const abi::Probe* probe)
                __attribute__((flatten)) { static_cast<BlockCheck*>(sink)->onProbe(*probe); };
  ranges = accesses_.ranges();
}

void BlockCheck::onBlockStart(abi::Extent index) {
  const abi::Extent grid = launch_.frame().grid;
  const uint32_t linear = (index.z * grid.y + index.y) * grid.x + index.x;
  witness_.startBlock(linear);
  round = roundTold_ = 0;
  if (cluster_ == nullptr) cluster_ = launch_.clusterAt(block->clusterShared);
  order_.startBlock(linear, block->rank != 0 ? std::optional(cluster_->floor) : std::nullopt);
  waits_.startBlock();
  accesses_.startBlock(block->shared);
  hazards_.startBlock(*cluster_, block->rank);
  pipelines_.startBlock(*cluster_);
  namedBarriers_.clear();
}

void BlockCheck::onBlockEnd() {
  accesses_.races().endBlock();
  hazards_.endBlock();
  if (launch_.awaitsExample()) offerExample();
  witness_.progress().endBlock();
  if (!order_.isSound()) {
    launch_.process().log.giveUp(
        "launches passed over 2^31 barriers and fences with no pause between them, and later races were not looked "
        "for");
  }
}

void BlockCheck::onProbe(const abi::Probe& probe) {
  const abi::ProbeSite& site = sites_[probe.site];
  witness_.progress().step(site.kind == abi::ProbeKind::Store);
  if (round != roundTold_) [[unlikely]] {
    passRounds();
  }
  if (abi::isAccess(site.kind)) {
    if (site.order != abi::Order::Weak) onStrongAccess(probe, site);
    return isUnusual_ ? onUnusualAccess(probe, site) : accesses_.check(probe);
  }
  const bool isAtBarrier = site.kind == abi::ProbeKind::Arrive || site.kind == abi::ProbeKind::Depart;
  if (!isAtBarrier || abi::kindOf(static_cast<abi::Sync>(site.sync)) != abi::SyncKind::BlockBarrier)
    return onRareProbe(probe, site);
  if (site.kind == abi::ProbeKind::Arrive) return waits_.arrive(probe);
  if (!waits_.depart(probe)) return;
  order_.passBarrier();
  accesses_.passBarrier();
  if (earlyMarks_.empty() && launch_.awaitsExample()) [[unlikely]]
    earlyMarks_.assign(accesses_.sharedMarks().begin(), accesses_.sharedMarks().end());
}

void BlockCheck::offerExample() {
  // Loads that other blocks make elsewhere can be judged only if all that is ever written is written early.
  const bool settlesLoads =
      launch_.table().likeness == abi::Likeness::Whole || std::ranges::equal(earlyMarks_, accesses_.sharedMarks());
  launch_.takeExample(witness_.progress().stepsInBlock(), settlesLoads && !witness_.hasFindings(),
                      std::move(earlyMarks_));
}

[[gnu::noinline]] void BlockCheck::passRounds() {
  order_.passBarrier();
  if (std::exchange(roundTold_, round) != 0 || launch_.table().likeness == abi::Likeness::Whole) return;
  if (!accesses_.sharedMarks().empty()) std::ranges::copy(launch_.earlyMarks(), accesses_.sharedMarks().begin());
  accesses_.passBarrier();
}

Stage BlockCheck::stageOf(uint32_t thread) const {
  if (launch_.firstStage() == Stage::Ordinary) return Stage::Ordinary;
  if (launch_.signalsDevice() && waits_.hasPolled()) return Stage::Ordinary;
  if (launch_.firstStage() == Stage::Overlapping && order_.seenOf(kPrerequisites, thread) == 0)
    return Stage::Overlapping;
  return launch_.signalsDevice() ? Stage::Unsignalled : Stage::Ordinary;
}

[[gnu::noinline]] void BlockCheck::onUnusualAccess(const abi::Probe& probe, const abi::ProbeSite& site) {
  const bool isShared = site.space == abi::Space::Shared;
  if (site.kind != abi::ProbeKind::Load && !abi::isWindowed(site.space)) accesses_.races().noteWriters(probe);
  accesses_.setStage(isShared ? Stage::Ordinary : stageOf(probe.warp * abi::kWarpSize + std::countr_zero(probe.lanes)));
  const bool hasHazards = isShared && (launch_.hasAsyncWork() || launch_.clusterBlocks() > 1);
  const uint32_t own = hasHazards ? hazards_.checkAccess(probe) : probe.lanes;
  if (own == probe.lanes) return accesses_.check(probe);
  for (const uint32_t lane : device::Bits(own))
    accesses_.checkShared(probe, {probe.site, probe.warp * abi::kWarpSize + lane, probe.value(lane)}, accesses_);
}

void BlockCheck::onValue(const abi::Probe& probe, const abi::ProbeSite& site) {
  switch (const auto what = static_cast<abi::CheckedValue>(site.sync)) {
    case abi::CheckedValue::ProductUsed:
      return pipelines_.useProduct(probe);
    case abi::CheckedValue::ProductHeld:
      return pipelines_.holdProduct(probe);
    case abi::CheckedValue::LocalUsed:
      return pipelines_.useLocal(probe);
    case abi::CheckedValue::Exchanged:
      return forEachValue(probe, [&](uint64_t members, uint32_t /*lanes*/) { order_.exchange(probe.warp, members); });
    case abi::CheckedValue::Round:
      round = probe.value(std::countr_zero(probe.lanes));
      return;
    case abi::CheckedValue::Child:
      return forEachValue(probe, [&](uint64_t parameters, uint32_t) { launch_.expectChild(parameters, probe.site); });
    case abi::CheckedValue::Stray:
      for (const uint32_t lane : device::Bits(probe.lanes))
        accesses_.noteStray({probe.site - 1, probe.warp * abi::kWarpSize + lane, probe.value(lane)},
                            probe.stored[lane]);
      return;
    default:
      return noteIndex(probe, what);
  }
}

void BlockCheck::noteIndex(const abi::Probe& probe, abi::CheckedValue what) {
  using enum findings::Problem;
  for (const uint32_t lane : device::Bits(probe.lanes)) {
    const auto wide = static_cast<int64_t>(probe.value(lane));
    const uint32_t narrow = probe.stored[lane];
    const auto note = [&](findings::Problem problem, findings::Index index) {
      witness_.note({problem, probe.site}, 1, [&](findings::Finding& finding) {
        finding.events = {witness_.eventOf({probe.site, probe.warp * abi::kWarpSize + lane})};
        finding.index = index;
      });
    };
    if (what == abi::CheckedValue::Unset) note(UnsetVariable, {narrow});
    if (what == abi::CheckedValue::Subscript) note(BadSubscript, {wide, narrow});
    if (what == abi::CheckedValue::SignedIndex) note(SignedOverflow, {static_cast<int32_t>(narrow), wide});
    // A hash wraps on purpose, and far beyond any allocation.
    if (what == abi::CheckedValue::UnsignedIndex && probe.value(lane) < launch_.process().mostBytes)
      note(WrappedOffset, {narrow, wide});
  }
}

[[gnu::noinline]] void BlockCheck::onRareProbe(const abi::Probe& probe, const abi::ProbeSite& site) {
  switch (site.kind) {
    case abi::ProbeKind::Acquire:
      if (launch_.releases().isEmpty()) return;
      return forEachValue(probe, [&](uint64_t address, uint32_t lanes) {
        order_.acquire(probe.warp, lanes, flagAt(site.space, address), site.scope);
      });
    case abi::ProbeKind::Fence:
      return order_.fence(probe.warp, probe.lanes, site.scope);
    case abi::ProbeKind::Arrive:
    case abi::ProbeKind::Depart:
      if (site.sync != static_cast<uint16_t>(abi::Sync::ClusterWait)) return onNamedBarrier(probe, site);
      return order_.learn(probe.warp, probe.lanes, cluster_->barrier.ended);
    case abi::ProbeKind::Issue:
      return pipelines_.approach(probe);
    case abi::ProbeKind::Value:
      return onValue(probe, site);
    case abi::ProbeKind::Collective:
      return waits_.enterCollective(probe);
    case abi::ProbeKind::WarpSynced:
      return forEachValue(probe,
                          [&](uint64_t members, uint32_t lanes) { order_.syncWarp(probe.warp, lanes, members); });
    case abi::ProbeKind::AbsentLane:
      return waits_.useAbsentLane(probe);
    case abi::ProbeKind::Reach:
      return waits_.poll(probe);
    case abi::ProbeKind::Malloc:
      return accesses_.onMalloc(probe);
    case abi::ProbeKind::Free:
      return accesses_.onFree(probe);
    default:
      return;
  }
}

void BlockCheck::onNamedBarrier(const abi::Probe& probe, const abi::ProbeSite& site) {
  const uint64_t value = probe.value(std::countr_zero(probe.lanes)), threads = value >> 8;

  const bool arrives = site.kind == abi::ProbeKind::Arrive;
  if (!launch_.hasArrivals() && (threads == 0 || threads >= launch_.threads())) {
    if (arrives) return waits_.arrive(probe);
    if (!waits_.depart(probe)) return;
    order_.passBarrier();
    accesses_.passBarrier();
    return;
  }
  NamedBarrier& barrier = namedBarriers_[value % 256];
  if (arrives) {
    waits_.arriveAtNamed(probe);
    barrier.arrived.join(order_.publish(probe.warp, probe.lanes));
    if (site.sync != static_cast<uint16_t>(abi::Sync::NamedArrive)) barrier.waiting[probe.warp] |= probe.lanes;
  } else if ((barrier.waiting[probe.warp] & probe.lanes) != 0) {
    // All leave with the first, which may come round again before the others have run.
    for (uint32_t warp = 0; warp < barrier.waiting.size(); ++warp) {
      if (const uint32_t lanes = std::exchange(barrier.waiting[warp], 0)) order_.learn(warp, lanes, barrier.arrived);
    }
  }
}

[[gnu::noinline]] void BlockCheck::onStrongAccess(const abi::Probe& probe, const abi::ProbeSite& site) {
  if (site.space == abi::Space::Local) return;
  if (site.kind != abi::ProbeKind::Store && (site.flags & abi::ProbeSite::kUnused) == 0) {
    waits_.poll(probe);
    if (site.space == abi::Space::Global) order_.observe(probe.warp, probe.value(std::countr_zero(probe.lanes)));
  }
  const bool isFence = abi::releases(site.order);
  if (site.kind == abi::ProbeKind::Load || (!isFence && !order_.hasFenced())) return;
  forEachValue(probe, [&](uint64_t address, uint32_t lanes) {
    order_.release(probe.warp, lanes, flagAt(site.space, address), site.scope, isFence);
  });
}

void BlockCheck::onService(abi::Service service, uint32_t warp, uint32_t lanes, device::WarpWords words) {
  pipelines_.onService(service, warp, lanes, words);
}

void BlockCheck::onIssue(const device::AsyncIssue& issue) {
  accesses_.setStage(stageOf(issue.thread));
  pipelines_.onIssue(issue);
}

void BlockCheck::onPhasePassed(uint32_t warp, uint32_t lanes, uint32_t mbarrier) {
  pipelines_.onPhasePassed(warp, lanes, mbarrier);
}

void BlockCheck::onDeadlock(std::span<const device::Wait> waits) {
  const auto siteOfThread = [&](uint32_t thread) { return pipelines_.siteOfThread(thread); };
  waits_.onDeadlock(waits, siteOfThread, [&](findings::Finding& finding, uint32_t address) {
    const auto found = cluster_->mbarriers.find(hazards_.placeOf(address));
    if (found == cluster_->mbarriers.end()) return;
    const abi::Mbarrier state = found->second.state;
    finding.phase = {static_cast<uint32_t>(state.phase), static_cast<uint32_t>(state.pending),
                     static_cast<uint32_t>(state.expected), state.bytes};
    hazards_.describe(address, finding);
  });
}

uint64_t BlockCheck::flagAt(abi::Space space, uint64_t address) const {
  address -= address % 4;
  // No two clusters have the same floor.
  return space == abi::Space::Shared
             ? uint64_t{1} << 63 | uint64_t{order_.floor()} << 24 | hazards_.placeOf(address) % (1 << 24)
             : address;
}

}  // namespace heddle::check
