#include "tools/check/witness.h"

#include "device/platform.h"
#include "os/memory.h"

namespace heddle::check {
namespace {

using findings::Problem;

findings::Triple tripleOf(uint32_t index, abi::Extent size) {
  return {index % size.x, index / size.x % size.y, index / size.x / size.y};
}

findings::Action actionOf(abi::ProbeKind kind) {
  switch (kind) {
    case abi::ProbeKind::Load:
      return findings::Action::Read;
    case abi::ProbeKind::Store:
      return findings::Action::Write;
    case abi::ProbeKind::Atomic:
      return findings::Action::Atomic;
    case abi::ProbeKind::Arrive:
      return findings::Action::Wait;
    default:
      return findings::Action::Call;
  }
}

const char* operationOf(const abi::ProbeSite& site) {
  constexpr std::array kAsyncNames = {"cp.async", "cp.async.bulk", "cp.async.bulk.tensor", "st.async", "wgmma", ""};
  if (abi::isAsynchronous(site)) return kAsyncNames.at(site.sync);
  if (site.kind == abi::ProbeKind::Free) return "free";
  if (site.kind != abi::ProbeKind::Collective) return "";
  switch (static_cast<abi::Sync>(site.sync)) {
    case abi::Sync::Warp:
      return "bar.warp";
    case abi::Sync::Shuffle:
      return "shfl";
    case abi::Sync::Ballot:
      return "vote";
    case abi::Sync::MatchAny:
      return "match";
    case abi::Sync::Reduce:
      return "redux";
    default:
      return "mma";
  }
}

bool isHostMemory(uint64_t address) {
  const device::DeviceAddress page(address - address % os::pageBytes());
  unsigned char isResident = 0;
  return !(*device::Platform::get())->memory().arena().contains(page) &&
         os::findResidentPages(page.pointer(), {&isResident, 1});
}

}  // namespace

findings::Event Witness::eventOf(const LaneAccess& access, uint32_t block, uint64_t start) const {
  const abi::ProbeSite& site = launch_.table().sites[access.site];
  return {.action = actionOf(site.kind),
          .place = launch_.placeOf(access.site),
          .thread = tripleOf(access.thread, launch_.frame().block),
          .block = tripleOf(block, launch_.frame().grid),
          .operation = operationOf(site),
          .function = launch_.table().places[site.place].function,
          .isVolatile = site.order == abi::Order::Volatile,
          .address = access.address,
          // An offset into a window wraps at 32 bits.
          .offset = abi::isWindowed(site.space) ? static_cast<int32_t>(access.address - start)
                                                : static_cast<int64_t>(access.address - start),
          .bytes = site.bytes};
}

findings::Object Witness::objectOf(const Region& region) const {
  return region.buffer != nullptr ? launch_.describe(*region.buffer)
                                  : launch_.describe(launch_.table().objects[region.object]);
}

void Witness::noteAccess(Problem problem, const LaneAccess& access, const Region& region, const Region* neighbour) {
  Tally::Entry& entry = note({problem, access.site}, 1, [&](findings::Finding& finding) {
    finding.events = {eventOf(access, block_, region.start)};
    finding.object = objectOf(region);
    finding.argument = launch_.argumentOf(access.site);
    if (neighbour != nullptr) finding.neighbour = objectOf(*neighbour);
    if (problem != Problem::UnwrittenRead || region.buffer == nullptr) return;
    const std::lock_guard lock(region.buffer->mutex);
    finding.writtenBytes = region.writtenBefore ? *region.writtenBefore : region.buffer->written.count();
    if (region.buffer->lastWriter == nullptr) return;
    finding.events.push_back(region.buffer->lastWriter->event);
    finding.events.back().action = findings::Action::Write;
  });
  const void* object = region.buffer != nullptr ? static_cast<const void*>(region.buffer.get())
                                                : launch_.table().objects + region.object;
  if (entry.object == nullptr) entry.object = object;
  const uint64_t distance = access.address - region.start;
  const int64_t offset = region.buffer != nullptr ? static_cast<int64_t>(distance) : static_cast<int32_t>(distance);
  entry.widen(object, {offset, offset + launch_.table().sites[access.site].bytes});
}

void Witness::noteWild(const LaneAccess& access) {
  const auto describe = [&](findings::Finding& finding) {
    finding.events = {eventOf(access)};
    finding.argument = launch_.argumentOf(access.site);
  };
  const bool isGlobal = !abi::isWindowed(launch_.table().sites[access.site].space);
  // The lanes of a host array that ends at a page's end still have one mistake.
  const bool isHost =
      find({Problem::HostPointer, access.site}) != nullptr || (isGlobal && isHostMemory(access.address));
  note({isHost ? Problem::HostPointer : Problem::OutOfBounds, access.site}, 1, describe);
}

}  // namespace heddle::check
