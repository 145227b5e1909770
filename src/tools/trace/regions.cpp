#include "tools/trace/regions.h"

#include <algorithm>
#include <cstring>

#include "device/code/module.h"
#include "device/device.h"

namespace heddle::trace {
namespace {

constexpr int64_t kMostBytesKept = 32 << 10;
/// An address that is further than this from every region is a wild pointer, and no overrun.
constexpr uint64_t kFarthestOverrun = 1 << 20;

}  // namespace

uint64_t Regions::Region::distanceTo(uint64_t address) const {
  const auto offset = static_cast<int64_t>(address - origin);
  return offset < facts.begin ? facts.begin - offset : offset < facts.end ? 0 : offset - facts.end + 1;
}

Regions::Regions(const device::ObservedLaunch& launch, const std::vector<uint64_t>& parameters)
    : launch_(launch),
      memory_(launch.function.module().device().memory()),
      arguments_(launch.function.facts().parameterBytes) {
  if (!arguments_.empty()) std::memcpy(arguments_.data(), launch.frame.parameters, arguments_.size());
  for (size_t at = 0; at < parameters.size(); ++at) {
    const bool isRepeated = std::ranges::count(regions_, parameters[at], &Region::origin) != 0;
    if (!isRepeated) addAllocation(parameters[at], static_cast<int32_t>(at));
  }
  for (Region& region : regions_) region.facts.before = contentsOf(region);
  for (const abi::ProbeObject& object : std::span(launch.probes->objects, launch.probes->objectCount)) {
    if (object.kind != abi::ProbeObject::Kind::Shared) continue;
    const uint32_t bytes = object.bytes != 0 ? object.bytes : launch.shape.dynamicSharedBytes;
    regions_.push_back(
        {{.isShared = true, .symbol = launch.function.describe(object).name, .end = bytes}, object.start});
  }
}

void Regions::addAllocation(uint64_t pointer, int32_t parameter) {
  const std::optional<device::Allocation> allocation = memory_.find(device::DeviceAddress(pointer));
  if (!allocation) return;
  Region region{{.parameter = parameter}, parameter >= 0 ? pointer : allocation->address.value()};
  region.facts.begin = static_cast<int64_t>(allocation->address.value() - region.origin);
  region.facts.end = region.facts.begin + static_cast<int64_t>(allocation->bytes);
  for (const device::Variable& variable : launch_.function.module().variables()) {
    if (parameter >= 0 || pointer - variable.address.value() >= variable.bytes) continue;
    region = {{.symbol = variable.name, .end = static_cast<int64_t>(variable.bytes)}, variable.address.value()};
  }
  regions_.push_back(std::move(region));
}

int32_t Regions::regionOfObject(const abi::ProbeObject& object) const {
  const bool isShared = object.kind == abi::ProbeObject::Kind::Shared;
  if (!isShared && object.kind != abi::ProbeObject::Kind::Parameter) return -1;
  uint64_t origin = object.start;
  if (!isShared) std::memcpy(&origin, arguments_.data() + object.id, sizeof origin);
  const auto found = std::ranges::find(regions_, origin, &Region::origin);
  return found != regions_.end() ? static_cast<int32_t>(found - regions_.begin()) : -1;
}

std::pair<int32_t, int64_t> Regions::locate(const abi::ProbeSite& site, uint64_t address) {
  const bool isShared = site.space == abi::Space::Shared;
  // A neighbour's shared memory is shown as the block's own.
  if (isShared && launch_.shape.cluster) address %= abi::kClusterStride;
  // Of regions in one allocation, the one that starts last before the address.
  const auto rank = [&](const Region& region) {
    return std::pair(region.facts.isShared == isShared ? region.distanceTo(address) : UINT64_MAX,
                     address - region.origin);
  };
  int32_t found = site.object != abi::kNoIndex ? regionOfObject(launch_.probes->objects[site.object]) : -1;
  if (found < 0) {
    const bool isInOne = std::ranges::any_of(regions_, [&](const Region& each) { return rank(each).first == 0; });
    if (!isInOne && !isShared) addAllocation(address, -1);
    const auto nearest = std::ranges::min_element(regions_, {}, rank);
    if (nearest == regions_.end() || rank(*nearest).first > kFarthestOverrun) return {-1, address};
    found = static_cast<int32_t>(nearest - regions_.begin());
  }
  return {found, address - regions_[found].origin};
}

findings::Bytes Regions::contentsOf(const Region& region) const {
  const int64_t bytes = region.facts.end - region.facts.begin;
  if (region.facts.isShared || bytes > kMostBytesKept) return {};
  const Result<std::byte*> start = memory_.resolve(device::DeviceAddress(region.origin + region.facts.begin), bytes);
  if (!start) return {};
  const auto* first = reinterpret_cast<const uint8_t*>(*start);
  return {first, first + bytes};
}

std::vector<findings::TracedRegion> Regions::withFinalContents() const {
  std::vector<findings::TracedRegion> all;
  for (const Region& region : regions_) all.emplace_back(region.facts).after = contentsOf(region);
  return all;
}

}  // namespace heddle::trace
