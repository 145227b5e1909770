#include "tools/check/async/shared_hazards.h"

#include <algorithm>

#include "device/execute/lanes.h"

namespace heddle::check {

using findings::Ordering;
using findings::Problem;

SharedHazards::SharedHazards(LaunchCheck& launch, BlockOrder& order, Accesses& accesses, Witness& witness)
    : launch_(launch),
      order_(order),
      accesses_(accesses),
      witness_(witness),
      inFlight_(launch.hasAsyncWork() ? launch.frame().sharedWindowBytes : 0) {}

void SharedHazards::startBlock(Cluster& cluster, uint32_t rank) {
  cluster_ = &cluster;
  rank_ = rank;
  visits_.clear();
  if (rank == 0) cluster = {.floor = order_.floor(), .members = std::move(cluster.members)};
  cluster.members.resize(rank);
  cluster.members.push_back(this);
}

void SharedHazards::endBlock() {
  if (visits_.empty()) return;
  order_.endBlock();
  for (const auto& [strand, visit] : visits_) {
    if (isOver(visit.access, 0)) continue;
    const Cell cell = visit.access.cell;
    witness_.note({Problem::OutlivesBlock, siteOf(cell)}, 1, [&, &visit = visit](findings::Finding& finding) {
      finding.events = {witness_.eventOf({siteOf(cell), threadOf(cell)}, visit.access.block),
                        witness_.eventOf({siteOf(cell), 0})};
      finding.events[1].place = {};
      describe(placeOf(visit.offset), finding);
    });
  }
}

SharedHazards::Target SharedHazards::locate(uint64_t address) {
  const uint32_t place = placeOf(address), rank = place / abi::kClusterStride;
  if (rank >= cluster_->members.size()) return {*this, static_cast<uint32_t>(address)};
  return {*cluster_->members[rank], place % abi::kClusterStride};
}

void SharedHazards::describe(uint32_t place, findings::Finding& finding) const {
  const uint32_t offset = place % abi::kClusterStride;
  const Region* region = accesses_.sharedAt(offset);
  if (region == nullptr) return;
  finding.object = witness_.objectOf(*region);
  finding.events[0].offset = static_cast<int64_t>(offset - region->start);
}

void SharedHazards::visit(const Target& target, const AsyncAccess& access) {
  target.owner.visits_[access.strand()] = {access, target.offset};
  const uint32_t owner = target.owner.witness_.block(), site = siteOf(access.cell), thread = threadOf(access.cell);
  if (&target.owner == this || order_.seenOf(ofBlock(owner), thread) != 0) return;
  witness_.note({Problem::PrecedesBlock, site}, 1, [&](findings::Finding& finding) {
    finding.events = {witness_.eventOf({site, thread}), witness_.eventOf({site, 0}, owner)};
    finding.events[1].place = {};
    describe(target.offset, finding);
  });
}

bool SharedHazards::isOver(const AsyncAccess& access, uint32_t thread) const {
  if (access.mbarrier != AsyncAccess::kByGroup) return tickOf(access.cell) < order_.seenOf(access.strand(), thread);
  return order_.isOrdered(access.cell, access.block, thread, access.activity);
}

uint32_t SharedHazards::checkAccess(const abi::Probe& probe) {
  const abi::ProbeSite& site = siteAt(probe.site);
  uint32_t own = probe.lanes;
  for (const uint32_t lane : device::Bits(probe.lanes)) {
    const Target target = locate(probe.value(lane));
    const LaneAccess access = {probe.site, probe.warp * abi::kWarpSize + lane, target.offset};
    if (target.owner.inFlight_.holds(target.offset, site.bytes)) {
      compareInFlight(target, site.bytes, access);
      for (uint32_t done = 0; abi::isAsynchronous(site) && done < site.bytes; done += 4)
        target.owner.inFlight_.writeAt(target.offset + done) = accessNow(access, Activity::Copies);
    }
    if (&target.owner == this) continue;
    own &= ~device::bitAt(lane);
    visit(target, accessNow(access, Activity::Accesses));
    accesses_.checkShared(probe, access, target.owner.accesses_);
  }
  return own;
}

void SharedHazards::compareInFlight(const Target& target, uint32_t bytes, const LaneAccess& access) {
  InFlight& inFlight = target.owner.inFlight_;
  const bool writes = siteAt(access.site).kind != abi::ProbeKind::Load;
  for (uint32_t done = 0; done < bytes; done += 4) {
    const Target word = {target.owner, target.offset + done};
    if (AsyncAccess& write = inFlight.writeAt(word.offset); tickOf(write.cell) >= cluster_->floor)
      compareOne(word, write, access);
    if (!writes || done % InFlight::kRowBytes != 0) continue;
    for (AsyncAccess& read : inFlight.readsAt(word.offset)) {
      if (tickOf(read.cell) >= cluster_->floor) compareOne(word, read, access);
    }
  }
}

void SharedHazards::compareOne(const Target& target, AsyncAccess& old, const LaneAccess& access) {
  Passed& passed = passedAsync_[access.thread / abi::kWarpSize % passedAsync_.size()];
  if (passed.cell == old.cell && passed.thread == access.thread) return;
  const abi::ProbeSite &before = siteAt(siteOf(old.cell)), &site = siteAt(access.site);
  if (before.kind == abi::ProbeKind::Atomic && site.kind == abi::ProbeKind::Atomic) return;
  // One `cp.async` that fills up with zeros is several stores.
  if (abi::is(site, abi::AsyncOperation::Copy) && before.place == site.place && tickOf(old.cell) == order_.now() &&
      threadOf(old.cell) == access.thread)
    return;
  if (isOver(old, access.thread)) return void(passed = {old.cell, access.thread});
  noteRace(target, old.cell, old.block, access, whatIsMissing(old));
}

Ordering SharedHazards::whatIsMissing(const AsyncAccess& old) const {
  if (old.mbarrier != AsyncAccess::kByGroup) {
    const auto found = cluster_->mbarriers.find(old.mbarrier);
    const bool hasTooMany = found != cluster_->mbarriers.end() && found->second.state.bytes < 0;
    return hasTooMany ? Ordering::BytesNotExpected : Ordering::PhaseNotAwaited;
  }
  const auto isKnownTo = [&](const SharedHazards* member) {
    return member->witness_.block() == old.block && member->isOver(old, threadOf(old.cell));
  };
  return std::ranges::any_of(cluster_->members, isKnownTo) ? Ordering::AwaitedByOther : Ordering::NotAwaited;
}

void SharedHazards::checkSpan(const device::Span& span, const AsyncAccess& access, std::span<const uint32_t> issuers) {
  const Target start = locate(span.address);
  const uint32_t site = siteOf(access.cell);
  const Region* region = accesses_.checkSpan({site, issuers[0], start.offset}, span.bytes, start.owner.accesses_);
  if (region == nullptr || !region->holds(start.offset, span.bytes) || site >= kMostCellSites) return;
  if (access.activity != Activity::Products) visit(start, access);
  InFlight& inFlight = start.owner.inFlight_;
  for (const uint32_t thread : issuers) {
    compareInFlight(start, span.bytes, {site, thread});
    for (uint32_t done = 0; region->cells.write != nullptr && done < span.bytes; done += 4)
      compareCells({start.owner, start.offset + done}, *region, {site, thread});
  }
  for (uint32_t at = start.offset; at < start.offset + span.bytes; at += span.isWritten ? 4 : InFlight::kRowBytes) {
    span.isWritten ? void(inFlight.writeAt(at) = access) : inFlight.addRead(at, access, cluster_->floor);
  }
}

void SharedHazards::compareCells(const Target& target, const Region& region, const LaneAccess& access) {
  const abi::ProbeKind kind = siteAt(access.site).kind;
  const uint64_t word = (target.offset - region.origin) / 4;
  Cell &write = region.cells.write[word], &recent = region.cells.recent[word];
  Passed& passed = passedCells_[access.thread / abi::kWarpSize % passedCells_.size()];
  const auto compare = [&](Cell old) {
    if (tickOf(old) < cluster_->floor || (passed.cell == old && passed.thread == access.thread)) return;
    const abi::ProbeSite& before = siteAt(siteOf(old));
    // The end of a `cp.async` has been tested for, and GPUs need no fence after it.
    if (abi::isAsynchronous(before) || (before.kind == abi::ProbeKind::Atomic && kind == before.kind)) return;
    const uint32_t block = order_.blockOf(old, true);
    if (!accesses_.races().isOrdered(old, block, access.thread))
      return noteRace(target, old, block, access, Ordering::Nothing);
    if (kind == abi::ProbeKind::Store) return;
    const bool needsFence =
        before.kind != abi::ProbeKind::Load && !abi::is(siteAt(access.site), abi::AsyncOperation::Store);
    if (needsFence && !order_.isProxied(old, block, access.thread))
      return noteRace(target, old, block, access, Ordering::NoProxyFence);
    passed = {old, access.thread};
  };
  compare(write);
  if (kind == abi::ProbeKind::Load) return;
  compare(recent);
  if ((recent & kCellHasEarlier) != 0 && tickOf(recent) >= cluster_->floor) compare(region.cells.earlier[word]);
  if (kind == abi::ProbeKind::Store) write = recent = 0;
}

Mbarrier* SharedHazards::useMbarrier(const LaneAccess& access) {
  const Target target = locate(access.address);
  const auto found = cluster_->mbarriers.find(placeOf(access.address));
  if (found == cluster_->mbarriers.end()) {
    // Its `init` may be yet to come.
    witness_.note({Problem::UnwrittenRead, access.site}, 1, [&](findings::Finding& finding) {
      finding.events = {witness_.eventOf(access)};
      finding.events[0].action = findings::Action::Read;
      finding.events[0].operation = "mbarrier";
      describe(target.offset, finding);
    });
    return nullptr;
  }
  Mbarrier& mbarrier = found->second;
  if (!order_.isOrdered(mbarrier.initialised, mbarrier.initialiser, access.thread))
    noteRace(target, mbarrier.initialised, mbarrier.initialiser, access, Ordering::Nothing);
  if (&target.owner != this && !abi::isAsynchronous(siteAt(access.site)))
    visit(target, accessNow(access, Activity::Accesses));
  return &mbarrier;
}

void SharedHazards::noteRace(const Target& target, Cell old, uint32_t oldBlock, const LaneAccess& access,
                             Ordering ordering) {
  const auto [first, second] = std::minmax({siteOf(old), access.site});
  witness_.note({Problem::AsyncRace, first, second}, 1, [&](findings::Finding& finding) {
    finding.events = {witness_.eventOf({siteOf(old), threadOf(old)}, oldBlock), witness_.eventOf(access)};
    describe(target.offset, finding);
    finding.events[1].offset = finding.events[0].offset;
    finding.ordering = ordering;
    if (abi::isAccess(siteAt(siteOf(old)).kind)) return;
    finding.events[0].operation = "mbarrier.init";
    finding.events[1].operation = "mbarrier";
  });
}

}  // namespace heddle::check
