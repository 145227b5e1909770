#include "tools/check/memory/accesses.h"

#include <algorithm>
#include <cstring>

#include "device/execute/lanes.h"

namespace heddle::check {
namespace {

using findings::Problem;

SiteState::Path pathOf(const abi::ProbeSite& site, const Region& region) {
  using enum SiteState::Path;
  const bool isShared = site.space == abi::Space::Shared;
  const bool isQuiet = region.cells.write == nullptr || (site.flags & abi::ProbeSite::kQuiet) != 0;
  if (site.kind == abi::ProbeKind::Load && isQuiet) return QuietLoad;
  if (isQuiet || (site.flags & abi::ProbeSite::kFeedsAtomic) != 0) return Slow;
  if (site.kind == abi::ProbeKind::Atomic) return isShared || site.scope != abi::Scope::Block ? Atomic : Slow;
  if (site.order != abi::Order::Weak) return Slow;
  // A load has to look past an atomic of its own thread's, at those of others.
  return site.kind == abi::ProbeKind::Store ? Store : region.hasStrongWriters ? Slow : Load;
}

}  // namespace

Accesses::Accesses(LaunchCheck& launch, BlockOrder& order, const Waits& waits, Witness& witness)
    : launch_(launch),
      order_(order),
      witness_(witness),
      races_(launch, order, waits, witness),
      states_(launch.table().siteCount),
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
  for (Region& region : sharedRegions_) {
    region.marks = sharedMarks_.data();
    region.cells = sharedCells_.cells(bytes);
  }
}

void Accesses::startBlock(const std::byte* shared) {
  shared_ = shared;
  sharedIsWritten_ = sharedMarks_.data() == nullptr;
  for (Region& region : sharedRegions_) region.writtenEnd = region.start + (sharedIsWritten_ ? region.bytes : 0);
  if (sharedIsWritten_) return;
  std::memset(sharedMarks_.data(), 0,
              (sharedRegions_.back().start + sharedRegions_.back().bytes - abi::kSharedMargin) / 4 + 1);
  for (const auto& [range, region] : sharedRanges_) ranges_[range].bytes = 0;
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
  const SiteState& state = states_[probe.site];
  for (const uint32_t lane : device::Bits(lanes)) {
    const LaneAccess access = {probe.site, probe.warp * abi::kWarpSize + lane, probe.value(lane)};
    if (site.space == abi::Space::Local) {
      checkLocal(access);
      continue;
    }
    const bool isShared = site.space == abi::Space::Shared;
    const Region* region = state.region;
    if (region == nullptr || !region->holds(access.address, site.bytes) || (!isShared && region->buffer->isFreed)) {
      Region* found = isShared ? locateShared(access) : locateGlobal(access);
      if (found == nullptr) continue;
      enter(probe.site, *found);
      region = found;
    }
    if (access.address % site.bytes != 0) {
      witness_.noteAccess(Problem::Misaligned, access, *region);
      continue;
    }
    if (state.footprint != nullptr) state.footprint->add(access.address - region->start, site.bytes);
    if (access.address + site.bytes > region->writtenEnd) checkWritten(access, *region);
    if (region->cells.write == nullptr || (site.flags & abi::ProbeSite::kQuiet) != 0) continue;
    const void* memory =
        isShared ? shared_ + region->start : device::DeviceAddress(Buffers::located(region->start)).pointer();
    races_.check(probe, lane, *region, static_cast<const std::byte*>(memory));
  }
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

Region* Accesses::locateShared(const LaneAccess& access) {
  const abi::ProbeSite& site = siteOf(access);
  Region* landing = sharedAt(access.address);
  Region* meant = site.object != abi::kNoIndex ? &sharedRegions_[site.object] : landing;
  if (meant != nullptr && meant->holds(access.address, site.bytes)) return meant;
  for (Region& region : sharedRegions_) {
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
  SiteState& state = states_[index];
  state = {.region = &region, .path = pathOf(site, region), .bytes = site.bytes, .isShared = region.buffer == nullptr};
  if (!state.isShared) state.footprint = launch_.enter(region, index);
  // A block of the heap may be freed at any time.
  if (index >= kMostCellSites || (!state.isShared && region.buffer->allocation.id == 0)) return;
  state.quick = quickAccessFor(state);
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
      !(site.space == abi::Space::Shared && launch_.isInLibrary(access.site))) {
    witness_.noteAccess(Problem::UnwrittenRead, access, region);
  }
  if (site.kind == abi::ProbeKind::Load) return;
  for (uint8_t& mark : marks) std::atomic_ref(mark).fetch_or(bytes, std::memory_order_relaxed);
}

void Accesses::markWritten(const device::Span& span) {
  const Region* region = span.space == abi::Space::Shared ? sharedAt(span.address) : globalAt(span.address);
  if (region == nullptr || region->marks == nullptr || !region->holds(span.address, span.bytes)) return;
  std::memset(region->marks + (span.address - region->origin) / 4, kWholeWord, span.bytes / 4);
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
