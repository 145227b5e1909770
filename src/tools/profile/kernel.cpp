#include "tools/profile/kernel.h"

#include <algorithm>

#include "device/device.h"
#include "ptx/layout.h"
#include "tools/profile/advice.h"
#include "tools/profile/cache_model.h"
#include "tools/profile/lines.h"
#include "tools/profile/registers.h"
#include "tools/profile/time_model.h"

namespace heddle::profile {
namespace {

/// After this many measurements of a kernel, only one that is clearly the slowest yet gets lines and advice.
constexpr uint32_t kAlwaysDetailed = 100;
constexpr size_t kMostRemembered = 1 << 16;

void addDetails(const Workload& work, const SiteMap& sites, const Tally& tally, findings::Measurement& measurement) {
  std::vector<findings::LineProfile> lines = linesOf(*work.listing, sites, tally);
  const std::vector<double> shares = shareByLine(work);
  for (size_t index = 0; index < lines.size(); ++index) lines[index].share = shares[index];
  if (!tally.faulted) measurement.advice = advise(work, sites, tally, lines);
  std::erase_if(lines, [](const findings::LineProfile& line) { return std::ranges::max(line.counters) == 0; });
  std::ranges::sort(lines, {}, [](const findings::LineProfile& line) { return std::tie(line.file, line.line); });
  measurement.lines = std::move(lines);
}

}  // namespace

ProfiledKernel::ProfiledKernel(const device::Function& function, Listing listing, bool wantsDetails)
    : model_(function.module().device().model()), listing_(std::move(listing)), wantsDetails_(wantsDetails) {
  const std::optional<uint32_t> registers = registersByPtxas(function, model_);
  common_ = {.symbol = function.facts().name,
             .sharedBytes = function.facts().staticSharedBytes,
             .registers = registers
                              ? *registers
                              : ptx::estimateRegisters(function.source().slice.module, function.source().kernel()),
             .registersAreEstimate = !registers};
}

const SiteMap& ProfiledKernel::sitesOf(const abi::ProbeTable& probes) {
  return versions_.try_emplace(&probes, listing_, probes).first->second;
}

ProfiledKernel::Entry* ProfiledKernel::findSame(uint64_t key) {
  const auto found = entries_.find(key);
  return found != entries_.end() ? &found->second : nullptr;
}

void ProfiledKernel::remember(uint64_t key, Entry entry) {
  if (entries_.size() < kMostRemembered) entries_.emplace(key, entry);
}

/// A sample of the blocks misses some of what they share, so an earlier launch of the same size tells more.
std::vector<CacheOutcome> ProfiledKernel::cacheOutcomes(const SiteMap& sites, const Placement& placement,
                                                        Tally& tally) {
  if (tally.watchedShare == 1) replay_ = {&sites, placement.blocks, replayCaches(model_, sites, placement, tally)};
  return replay_.sites == &sites && replay_.blocks == placement.blocks ? replay_.outcomes
                                                                       : replayCaches(model_, sites, placement, tally);
}

findings::Measurement ProfiledKernel::measure(const device::LaunchShape& shape, const SiteMap& sites, Tally& tally,
                                              Warmth& warmth) {
  findings::Measurement result = common_;
  result.grid = {shape.grid.x, shape.grid.y, shape.grid.z};
  result.block = {shape.block.x, shape.block.y, shape.block.z};
  result.sharedBytes += shape.dynamicSharedBytes;
  const uint32_t threads = shape.block.x * shape.block.y * shape.block.z;
  // The launch was made, so its block fits.
  const uint32_t mostRegisters =
      model_.registersPerMultiprocessor / device::roundUp(threads, 4 * abi::kWarpSize) / 8 * 8;
  if (result.registersAreEstimate) result.registers = std::min(result.registers, mostRegisters);
  const device::Occupancy occupancy = device::occupancy(model_, {threads, result.registers, result.sharedBytes});
  const Placement placement = {uint64_t{shape.grid.x} * shape.grid.y * shape.grid.z, threads,
                               std::max(occupancy.blocksPerMultiprocessor, 1U), result.sharedBytes};
  result.residentBlocks = occupancy.blocksPerMultiprocessor;
  result.occupancy =
      100.0 * result.residentBlocks * placement.warps() * abi::kWarpSize / model_.threadsPerMultiprocessor;
  result.limiter = static_cast<findings::Limiter>(occupancy.limiter);
  result.counters = totalsOf(listing_, sites, tally);
  result.cacheSampling = std::min<uint64_t>(tally.trace.sampling(), UINT32_MAX);
  result.watchedShare = tally.watchedShare;
  result.faulted = tally.faulted;

  const Workload work = workloadOf(model_, listing_, sites, placement, tally, cacheOutcomes(sites, placement, tally));
  for (const AccessLoad& access : work.accesses) {
    result.l2Bytes += static_cast<uint64_t>(access.l2Sectors) * kSectorBytes;
    result.dramBytes += static_cast<uint64_t>(access.dramSectors) * kSectorBytes;
  }
  const Prediction prediction = predict(work);
  result.time = prediction.time;
  result.bound = prediction.bound;
  result.bounds = prediction.bounds;
  Workload warm = work;
  for (AccessLoad& access : warm.accesses) access.dramSectors = access.pastL2 = 0;
  warmth = {predict(warm).time, static_cast<double>(result.l2Bytes)};
  if (wantsDetails_ && (detailed_ < kAlwaysDetailed || result.time > 1.1 * slowestDetailed_)) {
    ++detailed_;
    slowestDetailed_ = std::max(slowestDetailed_, result.time);
    addDetails(work, sites, tally, result);
  }
  return result;
}

}  // namespace heddle::profile
