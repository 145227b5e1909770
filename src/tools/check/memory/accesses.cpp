#include "tools/check/memory/accesses.h"

#include <algorithm>
#include <cstring>

#include "device/execute/lanes.h"

namespace heddle::check {
namespace {

using findings::Problem;

/// Whether the site's accesses need no test for races.
bool isQuietIn(const Region& region, const abi::ProbeSite& site) {
  return region.cells.write == nullptr || (site.flags & abi::ProbeSite::kQuiet) != 0 ||
         (!region.hasReaders && site.kind == abi::ProbeKind::Load && abi::has(site, abi::kOfUpdate));
}

SiteState::Path pathOf(const abi::ProbeSite& site, const Region& region) {
  using enum SiteState::Path;
  const bool isShared = site.space == abi::Space::Shared;
  const bool isQuiet = isQuietIn(region, site);
  if (site.kind == abi::ProbeKind::Load && isQuiet) return QuietLoad;
  if (isQuiet || (site.flags & abi::ProbeSite::kFeedsAtomic) != 0) return Slow;
  if (site.kind == abi::ProbeKind::Atomic) return isShared || site.scope != abi::Scope::Block ? Atomic : Slow;
  if (site.order != abi::Order::Weak) return Slow;
  return site.kind == abi::ProbeKind::Store ? Store : Load;
}

bool writesSharedStrongly(const abi::ProbeSite& site) {
  return site.space == abi::Space::Shared && (site.kind == abi::ProbeKind::Atomic ||
                                              (site.kind == abi::ProbeKind::Store && site.order != abi::Order::Weak));
}

}  // namespace

Accesses::Accesses(LaunchCheck& launch, BlockOrder& order, const Waits& waits, Witness& witness)
    : launch_(launch),
      order_(order),
      witness_(witness),
      races_(launch, order, waits, witness),
      states_(launch.table().siteCount * (static_cast<size_t>(launch.firstStage()) + 1)),
      ranges_(launch.table().rangeCount) {
  const abi::ProbeTable& table = launch.table();
  for (uint32_t index = 0; index < table.objectCount && table.objects[index].kind == abi::ProbeObject::Kind::Shared;
       ++index) {
    const abi::ProbeObject& object = table.objects[index];
    Region& region = sharedRegions_.emplace_back();
    region.start = object.start;
    region.bytes = object.bytes != 0 ? object.bytes : launch.frame().dynamicSharedBytes;
    region.origin = abi::kSharedMargin;
    region.object = index;
  }
  if (sharedRegions_.empty()) return;
  const uint64_t bytes = sharedRegions_.back().start + sharedRegions_.back().bytes - abi::kSharedMargin;
  sharedMarks_ = Zeroed<uint8_t>(bytes / 4 + 1);
  const bool hasStrongWriters = std::any_of(table.sites, table.sites + table.siteCount, writesSharedStrongly);
  for (Region& region : sharedRegions_) {
    region.hasStrongWriters = hasStrongWriters;
    region.marks = sharedMarks_.data();
    region.cells = sharedCells_.cells(bytes);
  }
}

void Accesses::startBlock(const std::byte* shared) {
  shared_ = shared;
  sharedIsWritten_ = sharedMarks_.data() == nullptr;
  for (Region& region : sharedRegions_) region.writtenEnd = region.start + (sharedIsWritten_ ? region.bytes : 0);
  if (sharedIsWritten_) return;
  std::ranges::fill(sharedMarks(), 0);
  for (const auto& [range, region] : sharedRanges_) ranges_[range].bytes = 0;
}

std::span<uint8_t> Accesses::sharedMarks() const {
  if (sharedMarks_.data() == nullptr) return {};
  return {sharedMarks_.data(),
          (sharedRegions_.back().start + sharedRegions_.back().bytes - abi::kSharedMargin) / 4 + 1};
}

void Accesses::findWrittenShared() {
  sharedIsWritten_ = true;
  for (Region& region : sharedRegions_) {
    const uint64_t end = region.start + region.bytes;
    region.writtenEnd =
        region.origin + findMarked(region.marks, {region.writtenEnd - region.origin, end - region.origin}, false);
    sharedIsWritten_ &= region.writtenEnd == end;
  }
  for (const auto& [range, region] : sharedRanges_) ranges_[range].bytes = region->writtenEnd - region->start;
}

void Accesses::checkSlowly(const abi::Probe& probe, uint32_t lanes) {
  const abi::ProbeSite& site = launch_.table().sites[probe.site];
  const SiteState& state = stateOf(probe.site);
  for (const uint32_t lane : device::Bits(lanes)) {
    const LaneAccess access = {probe.site, probe.warp * abi::kWarpSize + lane, probe.value(lane)};
    if (site.space == abi::Space::Local) {
      checkLocal(access);
      continue;
    }
    const bool isShared = site.space == abi::Space::Shared;
    const Region* region = state.region;
    if (region == nullptr || !region->holds(access.address, site.bytes) || (!isShared && region->buffer->isFreed)) {
      Region* found = isShared ? locateShared(access, *this) : locateGlobal(access);
      if (found == nullptr) continue;
      enter(probe.site, *found);
      region = found;
    }
    if (state.footprint != nullptr && access.address % site.bytes == 0)
      state.footprint->add(access.address - region->start, site.bytes);
    checkWithin(probe, access, *region, shared_);
  }
}

void Accesses::checkShared(const abi::Probe& probe, const LaneAccess& access, Accesses& owner) {
  if (const Region* region = locateShared(access, owner)) checkWithin(probe, access, *region, owner.shared_);
}

void Accesses::checkWithin(const abi::Probe& probe, const LaneAccess& access, const Region& region,
                           const std::byte* shared) {
  const abi::ProbeSite& site = siteOf(access);
  if (access.address % site.bytes != 0) return witness_.noteAccess(Problem::Misaligned, access, region);
  if (access.address + site.bytes > region.writtenEnd) checkWritten(access, region);
  if (isQuietIn(region, site)) return;
  const void* memory = region.buffer == nullptr ? shared + access.address
                                                : device::DeviceAddress(Buffers::located(access.address)).pointer();
  races_.check(probe, access, region, static_cast<const std::byte*>(memory));
}

const Region* Accesses::checkSpan(const LaneAccess& access, uint64_t bytes, Accesses& owner) {
  const abi::ProbeSite& site = siteOf(access);
  const bool isShared = site.space == abi::Space::Shared;
  const SiteState& state = stateOf(access.site);
  const Region* region = state.region;
  if (isShared || region == nullptr || !region->holds(access.address, 1)) {
    Region* found = isShared ? locateShared(access, owner) : locateGlobal(access);
    if (found == nullptr) return nullptr;
    if (!isShared) enter(access.site, *found);
    region = found;
  }
  if (!region->holds(access.address, bytes)) {
    witness_.noteAccess(Problem::OutOfBounds, {access.site, access.thread, region->start + region->bytes}, *region);
    bytes = region->start + region->bytes - access.address;
  }
  const Interval range = {access.address - region->origin, access.address - region->origin + bytes};
  if (access.address + bytes > region->writtenEnd && region->marks != nullptr) {
    // One written byte of each 16 is enough, as for a vector's load.
    constexpr uint64_t kUnit = 16;
    for (uint64_t at = range.begin; site.kind != abi::ProbeKind::Store && at < range.end; at += kUnit) {
      const uint64_t end = std::min(at + kUnit, range.end);
      if (region->origin + at >= region->writtenEnd && findMarked(region->marks, {at, end}, true) == end)
        witness_.noteAccess(Problem::UnwrittenRead, {access.site, access.thread, region->origin + at}, *region);
    }
    for (uint64_t word = range.begin / 4; site.kind != abi::ProbeKind::Load && word * 4 < range.end; ++word)
      region->marks[word] |= bytesOfWord(word, range);
  }
  if (isShared) return region;
  for (uint64_t done = 0; state.footprint != nullptr && done < bytes; done += 64)
    state.footprint->add(access.address - region->start + done, std::min<uint64_t>(64, bytes - done));
  if (region->cells.write != nullptr) races_.checkSpan(access, bytes, *region);
  return region;
}

void Accesses::noteStray(const LaneAccess& access, uint32_t object) {
  Region meant;
  meant.object = object;
  witness_.noteAccess(Problem::OutOfBounds, access, meant);
}

void Accesses::checkLocal(const LaneAccess& access) {
  Region object;
  object.object = siteOf(access).object;
  object.bytes = launch_.table().objects[object.object].bytes;
  witness_.noteAccess(object.holds(access.address, siteOf(access).bytes) ? Problem::Misaligned : Problem::OutOfBounds,
                      access, object);
}

Region* Accesses::sharedAt(uint64_t address) {
  const auto found =
      std::ranges::find_if(sharedRegions_, [&](const Region& region) { return region.holds(address, 1); });
  return found != sharedRegions_.end() ? &*found : nullptr;
}

Region* Accesses::locateShared(const LaneAccess& access, Accesses& owner) {
  const abi::ProbeSite& site = siteOf(access);
  Region* landing = owner.sharedAt(access.address);
  Region* meant = site.object != abi::kNoIndex ? &owner.sharedRegions_[site.object] : landing;
  if (meant != nullptr && meant->holds(access.address, site.bytes)) return meant;
  for (Region& region : owner.sharedRegions_) {
    if (site.object == abi::kNoIndex && (meant == nullptr || region.start <= access.address)) meant = &region;
  }
  if (meant == nullptr) {
    witness_.noteWild(access);
  } else {
    witness_.noteAccess(Problem::OutOfBounds, access, *meant, landing != meant ? landing : nullptr);
  }
  return nullptr;
}

Region* Accesses::globalAt(uint64_t address) {
  for (Region* region : recentRegions_) {
    if (region != nullptr && region->holds(address, 1) && !region->buffer->isFreed) return region;
  }
  const BufferPointer buffer = launch_.process().buffers.holding(address);
  return buffer != nullptr ? recentRegions_[nextRecent_++ % recentRegions_.size()] = &launch_.regionOf(buffer)
                           : nullptr;
}

Region* Accesses::locateGlobal(const LaneAccess& access) {
  const abi::ProbeSite& site = siteOf(access);
  Region* landing = globalAt(access.address);
  Region* meant = landing;
  if (site.object != abi::kNoIndex && launch_.bufferOf(site.object) != nullptr) {
    meant = &launch_.regionOf(launch_.bufferOf(site.object));
    // A pointer that is biased by its first index lands in some other allocation, and is never used there.
    const bool isBiased = landing != nullptr && !landing->buffer->isFreed && launch_.mayBeBiased(site.object) &&
                          stateOf(access.site).region != meant;
    if (isBiased) meant = landing;
  } else if (landing == nullptr) {
    const BufferPointer near = launch_.process().buffers.nearest(access.address);
    if (near != nullptr && near->allocation.kind != device::MemoryKind::Registered) meant = &launch_.regionOf(near);
  }
  if (meant == nullptr) {
    witness_.noteWild(access);
  } else if (meant->buffer->isFreed) {
    witness_.noteAccess(Problem::UseAfterFree, access, *meant);
  } else if (!meant->holds(access.address, site.bytes)) {
    const bool hitsOther = landing != nullptr && landing != meant && !landing->buffer->isFreed;
    witness_.noteAccess(Problem::OutOfBounds, access, *meant, hitsOther ? landing : nullptr);
  } else if (((meant->start ^ Buffers::located(meant->start)) & ~launch_.frame().deviceBit) != 0) {
    witness_.noteAccess(Problem::PeerAccess, access, *meant);
  } else {
    return meant;
  }
  return nullptr;
}

void Accesses::enter(uint32_t index, Region& region) {
  const abi::ProbeSite& site = launch_.table().sites[index];
  SiteState& state = stateOf(index);
  state = {.region = &region, .path = pathOf(site, region), .bytes = site.bytes, .isShared = region.buffer == nullptr};
  if (!state.isShared)
    state.footprint = launch_.enter(region, index, static_cast<Stage>(stageStart_ / launch_.table().siteCount));
  // A block of the heap may be freed at any time.
  if (index >= kMostCellSites || (!state.isShared && region.buffer->allocation.id == 0)) return;
  state.quick = quickAccessFor(state);
  // Another stage may need to hear of the same range.
  if (!state.isShared && launch_.firstStage() == Stage::Overlapping) return;
  if (site.range == abi::kNoIndex || state.path != SiteState::Path::QuietLoad || state.footprint != nullptr) return;
  ranges_[site.range] = {region.start, region.writtenEnd - region.start};
  if (!state.isShared) return;
  std::erase_if(sharedRanges_, [&](const auto& entry) { return entry.first == site.range; });
  sharedRanges_.emplace_back(site.range, &region);
}

void Accesses::checkWritten(const LaneAccess& access, const Region& region) {
  const abi::ProbeSite& site = siteOf(access);
  const uint64_t offset = access.address - region.origin;
  const uint8_t bytes = (device::lowBits(site.bytes) << offset % 4) & kWholeWord;
  const std::span marks(region.marks + offset / 4, (site.bytes + 3) / 4);
  // One written byte is enough, since a structure is copied with its padding.
  const bool reads = site.kind != abi::ProbeKind::Store && (site.flags & abi::ProbeSite::kOverwrites) == 0;
  if (reads && access.address >= region.writtenEnd &&
      std::ranges::none_of(marks, [&](uint8_t mark) { return (mark & bytes) != 0; }) &&
      !((site.flags & abi::kMoves) != 0 && isPadding(region.marks, offset, region.widestBefore))) {
    witness_.noteAccess(Problem::UnwrittenRead, access, region);
  }
  if (site.kind == abi::ProbeKind::Load) return;
  for (uint8_t& mark : marks) std::atomic_ref(mark).fetch_or(bytes, std::memory_order_relaxed);
}

void Accesses::onMalloc(const abi::Probe& probe) {
  for (const uint32_t lane : device::Bits(probe.lanes)) {
    if (probe.value(lane) == 0) continue;
    const device::Allocation block = {.address = device::DeviceAddress(probe.value(lane)), .bytes = probe.stored[lane]};
    const auto buffer = std::make_shared<Buffer>(block, false);
    buffer->object.storage = findings::Storage::Heap;
    buffer->object.declared = launch_.placeOf(probe.site);
    buffer->mayLeak = true;
    launch_.process().buffers.add(buffer);
  }
}

void Accesses::onFree(const abi::Probe& probe) {
  for (const uint32_t lane : device::Bits(probe.lanes)) {
    const LaneAccess access = {probe.site, probe.warp * abi::kWarpSize + lane, probe.value(lane)};
    if (access.address == 0) continue;
    const BufferPointer buffer = launch_.process().buffers.nearest(access.address);
    if (buffer == nullptr || access.address - buffer->address() >= std::max<uint64_t>(buffer->bytes(), 1)) {
      witness_.note({Problem::FreeOfUnknown, probe.site}, 1,
                    [&](findings::Finding& finding) { finding.events = {witness_.eventOf(access)}; });
    } else if (buffer->allocation.id != 0) {
      witness_.noteAccess(Problem::FreeByWrongCall, access, launch_.regionOf(buffer));
    } else if (access.address != buffer->address()) {
      witness_.noteAccess(Problem::FreeOfInterior, access, launch_.regionOf(buffer));
    } else if (buffer->isFreed.exchange(true)) {
      witness_.noteAccess(Problem::DoubleFree, access, launch_.regionOf(buffer));
    }
  }
}

}  // namespace heddle::check
