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
      order_(launch.process().ticks, launch.ticks(), launch.releases(), launch.threads()),
      waits_(launch, witness_, *this),
      accesses_(launch, order_, waits_, witness_) {
  receive = [](abi::ProbeSink* sink, const abi::Probe* probe)
                __attribute__((flatten)) { static_cast<BlockCheck*>(sink)->onProbe(*probe); };
  ranges = accesses_.ranges();
}

void BlockCheck::onBlockStart(abi::Extent index) {
  const abi::Extent grid = launch_.frame().grid;
  const uint32_t linear = (index.z * grid.y + index.y) * grid.x + index.x;
  witness_.startBlock(linear);
  order_.startBlock(linear);
  waits_.startBlock();
  accesses_.startBlock(block->shared);
}

void BlockCheck::onProbe(const abi::Probe& probe) {
  const abi::ProbeSite& site = sites_[probe.site];
  witness_.progress().step(site.kind == abi::ProbeKind::Store);
  if (abi::isAccess(site.kind)) {
    if (site.order != abi::Order::Weak) onStrongAccess(probe, site);
    return accesses_.check(probe);
  }
  if (abi::kindOf(static_cast<abi::Sync>(site.sync)) != abi::SyncKind::BlockBarrier) return onRareProbe(probe, site);
  if (site.kind == abi::ProbeKind::Arrive) return waits_.arrive(probe);
  if (!waits_.depart(probe)) return;
  order_.passBarrier();
  accesses_.passBarrier();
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
      return onNamedBarrier(probe, site);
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

/// To those who take part it is a release and then an acquire. Its number is an address that no variable has.
void BlockCheck::onNamedBarrier(const abi::Probe& probe, const abi::ProbeSite& site) {
  const uint64_t value = probe.value(std::countr_zero(probe.lanes)), threads = value >> 8;
  const uint64_t flag = flagAt(abi::Space::Shared, value % 256 * 4);
  const bool arrives = site.kind == abi::ProbeKind::Arrive;
  if (!launch_.hasArrivals() && (threads == 0 || threads >= launch_.threads())) {
    if (arrives) return waits_.arrive(probe);
    if (!waits_.depart(probe)) return;
    order_.passBarrier();
    accesses_.passBarrier();
  } else if (arrives) {
    waits_.arriveAtNamed(probe);
    order_.release(probe.warp, probe.lanes, flag, abi::Scope::Block, /*isFence=*/true);
  } else {
    order_.acquire(probe.warp, probe.lanes, flag, abi::Scope::Block);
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
  if (service != abi::Service::Mbarrier && service != abi::Service::ArriveAfterCopies) return;
  for (const uint32_t lane : device::Bits(lanes)) {
    const uint64_t mbarrier = words(service == abi::Service::Mbarrier ? 1 : 0, lane);
    order_.release(warp, device::bitAt(lane), flagAt(abi::Space::Shared, mbarrier % abi::kClusterStride),
                   abi::Scope::Block, true);
  }
}

void BlockCheck::onIssue(const device::AsyncIssue& issue) {
  for (const device::Span& span : issue.spans) {
    if (span.isWritten) accesses_.markWritten(span);
  }
}

void BlockCheck::onPhasePassed(uint32_t warp, uint32_t lanes, uint32_t mbarrier) {
  order_.acquire(warp, lanes, flagAt(abi::Space::Shared, mbarrier), abi::Scope::Block);
}

uint64_t BlockCheck::flagAt(abi::Space space, uint64_t address) const {
  address -= address % 4;
  return space == abi::Space::Shared ? uint64_t{1} << 63 | uint64_t{witness_.block()} << 24 | address : address;
}

}  // namespace heddle::check
