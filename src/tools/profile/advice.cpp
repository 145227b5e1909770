#include "tools/profile/advice.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

#include "tools/profile/time_model.h"

namespace heddle::profile {
namespace {

using findings::Advice;
using findings::Cause;

/// Smaller gains are within the model's error.
constexpr double kSmallGain = 1.05;
constexpr double kClearGain = 1.15;
constexpr size_t kMostAdvice = 8;

/// The distance that most neighbouring lanes keep, or 0.
int64_t strideOf(const findings::AccessProfile& access) {
  std::map<int64_t, int> distances;
  for (uint32_t lane = 1; lane < abi::kWarpSize; ++lane) {
    if ((access.worst.lanes >> (lane - 1) & 3) == 3) ++distances[access.addresses[lane] - access.addresses[lane - 1]];
  }
  for (const auto& [distance, count] : distances) {
    if (2 * count >= std::popcount(access.worst.lanes)) return distance;
  }
  return 0;
}

/// Whether the lanes share a few addresses, as the rows of a block that is narrower than a warp do. No layout cures
/// that.
bool isBroadcastOfRows(const findings::AccessProfile& access) {
  std::set<uint64_t> addresses;
  for (uint32_t lane = 0; lane < abi::kWarpSize; ++lane) {
    if ((access.worst.lanes >> lane & 1) != 0) addresses.insert(access.addresses[lane]);
  }
  return 8 * std::ssize(addresses) <= std::popcount(access.worst.lanes);
}

/// A line's loads and stores of one space usually have one cause and one cure.
AccessKind familyOf(AccessKind kind) {
  return kind == AccessKind::GlobalStore   ? AccessKind::GlobalLoad
         : kind == AccessKind::SharedStore ? AccessKind::SharedLoad
                                           : kind;
}

class Adviser {
 public:
  Adviser(const Workload& work, const SiteMap& sites, const Tally& tally,
          const std::vector<findings::LineProfile>& lines)
      : work_(work), listing_(*work.listing), sites_(sites), tally_(tally), lines_(lines), now_(predict(work)) {}

  std::vector<Advice> run() {
    std::map<std::pair<uint32_t, AccessKind>, std::vector<uint32_t>> groups;
    for (uint32_t index = 0; index < work_.accesses.size(); ++index) {
      const AccessLoad& access = work_.accesses[index];
      if (access.requests > 0 && !listing_.steps[access.step].isBulk)
        groups[{listing_.steps[access.step].line, familyOf(access.kind)}].push_back(index);
    }
    for (const auto& [key, members] : groups) considerAccesses(key.first, key.second, members);
    considerLocalMemory();
    considerDivergence();
    considerDoubles();
    considerShape();
    std::ranges::sort(advice_, {},
                      [](const Advice& one) { return std::tuple(one.timeAfter, one.line, one.cause, one.access); });
    advice_.resize(std::min(advice_.size(), kMostAdvice));
    return std::move(advice_);
  }

 private:
  void offer(Advice advice, uint32_t line, const Workload& cured, double leastGain) {
    advice.timeAfter = std::min(now_.time, predict(cured).time);
    advice.file = listing_.lines[line].file;
    advice.line = listing_.lines[line].line;
    if (now_.time >= leastGain * advice.timeAfter) advice_.push_back(std::move(advice));
  }

  /// The accesses of one family on one line.
  void considerAccesses(uint32_t line, AccessKind kind, const std::vector<uint32_t>& members) {
    double cost = 0, ideal = 0, lanes = 0, allCost = 0;
    for (const uint32_t index : members) {
      cost += tally_.accesses[index].cost;
      ideal += tally_.accesses[index].ideal;
      lanes += tally_.accesses[index].lanes;
    }
    if (kind == AccessKind::GlobalAtomic || kind == AccessKind::SharedAtomic) {
      return considerAtomics({.cause = Cause::AtomicContention, .access = kind, .actual = lanes}, line, members);
    }
    if (kind == AccessKind::Local || cost < 1.2 * ideal) return;
    for (size_t index = 0; index < sites_.accesses.size(); ++index) {
      if (isGlobal(sites_.accesses[index].kind) == isGlobal(kind)) allCost += tally_.accesses[index].cost;
    }
    const findings::AccessProfile& worst = *std::ranges::max_element(
        lines_[line].accesses, {},
        [&](const auto& access) { return familyOf(access.kind) == kind ? access.cost - access.ideal : 0; });
    // A gross waste is worth knowing even where another limit hides it.
    const bool isGross = worst.cost >= 2 * worst.ideal && cost - ideal >= 0.1 * allCost;
    if (isGlobal(kind) && isBroadcastOfRows(worst)) return;
    offer({.cause = isGlobal(kind)   ? Cause::Uncoalesced
                    : isShared(kind) ? Cause::BankConflict
                                     : Cause::ConstantSpread,
           .access = worst.kind,
           .bytes = worst.bytes,
           .stride = strideOf(worst),
           .actual = 1.0 * worst.cost / worst.requests,
           .ideal = 1.0 * worst.ideal / worst.requests},
          line, withIdealAccesses(members), isGross ? 1 : kClearGain);
  }

  Workload withIdealAccesses(const std::vector<uint32_t>& members) const {
    Workload cured = work_;
    for (const uint32_t index : members) {
      AccessLoad& access = cured.accesses[index];
      const double ideal = tally_.accesses[index].ideal;
      const double lines = std::max(access.requests, ideal * kSectorBytes / kLineBytes);
      access.cycles = std::min(access.cycles, isGlobal(access.kind) ? lines : ideal);
      access.l2Lines = std::min(access.l2Lines, lines);
      access.l2Sectors = std::min(access.l2Sectors, ideal);
      access.dramSectors = std::min(access.dramSectors, ideal);
      // A thread that walks along its own line finds the next element in the L1 cache. Once the lanes share the line,
      // each request fetches a new one.
      if (access.kind == AccessKind::GlobalLoad) {
        access.pastL1 = std::max(access.pastL1, access.l2Sectors / ideal);
        access.pastL2 = std::max(access.pastL2, access.dramSectors / ideal);
      }
      access.partialSectors = access.scattered = 0;
    }
    return cured;
  }

  /// The cure combines a warp's values first.
  void considerAtomics(const Advice& advice, uint32_t line, const std::vector<uint32_t>& members) {
    if (now_.bounds[Bound::Atomics] < 0.5 * now_.bounds[now_.bound]) return;
    Workload cured = withIdealAccesses(members);
    for (const uint32_t index : members) cured.accesses[index].passes /= work_.placement.threads;
    offer(advice, line, cured, kClearGain);
  }

  void considerLocalMemory() {
    Workload cured = work_;
    std::vector<double> requests(lines_.size());
    for (AccessLoad& access : cured.accesses) {
      if (access.kind == AccessKind::Local)
        requests[listing_.steps[access.step].line] += std::exchange(access.requests, 0);
    }
    const auto most = std::ranges::max_element(requests);
    if (*most > 0) offer({.cause = Cause::LocalMemory, .actual = *most}, most - requests.begin(), cured, kSmallGain);
  }

  /// The branch that a stretch's idle lanes are blamed on: the innermost loop around it that diverges, or else the last
  /// one before it that does.
  uint32_t branchBehind(uint32_t stretch) const {
    const auto diverges = [&](uint32_t index) { return tally_.stretches[index].divergent != 0; };
    uint32_t before = stretch > 0 ? stretch - 1 : 0;
    while (before > 0 && !diverges(before)) --before;
    for (uint32_t index = stretch; index < listing_.stretches.size(); ++index) {
      const uint32_t start = listing_.stretches[index].loopStart;
      if (start <= stretch && diverges(index) && (before < start || !diverges(before))) return index;
    }
    return diverges(before) ? before : UINT32_MAX;
  }

  void considerDivergence() {
    const double width = 1.0 * work_.placement.threads / work_.placement.warps();
    Workload cured = work_;
    std::vector<double> waste(lines_.size());
    double instructions = 0, lanes = 0;
    for (uint32_t index = 0; index < listing_.stretches.size(); ++index) {
      StretchLoad& load = cured.stretches[index];
      const double issued = listing_.stretches[index].pipes[Pipe::Issue];
      instructions += issued * load.executions;
      lanes += issued * load.lanes;
      const uint32_t branch = load.lanes < width * load.executions ? branchBehind(index) : UINT32_MAX;
      if (branch == UINT32_MAX) continue;
      waste[listing_.steps[listing_.stretches[branch].end - 1].line] += issued * (load.executions - load.lanes / width);
      load.executions = load.lanes / width;
    }
    if (lanes >= 0.8 * width * instructions || std::ranges::max(waste) == 0) return;
    for (AccessLoad& access : cured.accesses) {
      const uint32_t stretch = listing_.steps[access.step].stretch;
      if (access.requests == 0 || isGlobal(access.kind)) continue;
      access.cycles *= cured.stretches[stretch].executions / work_.stretches[stretch].executions;
    }

    offer({.cause = Cause::Divergence, .actual = lanes / instructions, .ideal = width},
          std::ranges::max_element(waste) - waste.begin(), cured, lanes < 0.65 * width * instructions ? 1 : kSmallGain);
  }

  /// Only where a float is widened, as by a literal without its `f`. A kernel that is written in doubles wants them.
  void considerDoubles() {
    std::vector<bool> widens(lines_.size());
    for (const Step& step : listing_.steps) widens[step.line] = widens[step.line] || step.widensFloat;
    const auto operationsOf = [&](uint32_t line) {
      return widens[line] ? lines_[line].counters[Counter::DoubleOperations] : 0;
    };
    uint32_t worst = 0;
    for (uint32_t line = 0; line < lines_.size(); ++line)
      worst = operationsOf(line) > operationsOf(worst) ? line : worst;
    if (operationsOf(worst) == 0) return;
    Listing inFloats = listing_;
    for (Step& step : inFloats.steps) {
      if (!widens[step.line] || step.cost.counter == Counter::SpecialOperations) continue;
      for (const Pipe pipe : {Pipe::Double, Pipe::Special}) {
        if (step.cost.pipes[pipe] > 0) step.cost.latency = 4;
        inFloats.stretches[step.stretch].pipes[pipe] -= std::exchange(step.cost.pipes[pipe], 0);
      }
    }
    Workload cured = work_;
    cured.listing = &inFloats;
    offer({.cause = Cause::DoublePrecision, .actual = 1.0 * operationsOf(worst)}, worst, cured, kSmallGain);
  }

  /// The same work in `factor` times as many blocks.
  Workload spreadOver(double factor) const {
    Workload cured = work_;
    cured.placement.blocks = std::max(1.0, std::round(factor * work_.placement.blocks));
    for (StretchLoad& stretch : cured.stretches) stretch.onPath /= std::max(factor, 1.0);
    return cured;
  }

  /// These are blamed on the kernel's first line.
  void considerShape() {
    const Placement& placement = work_.placement;
    const device::Model& model = *work_.model;
    const uint32_t line = listing_.steps[0].line;
    const double slots = 1.0 * model.threadsPerMultiprocessor / abi::kWarpSize;
    const double resident = 1.0 * placement.residentBlocks * placement.warps();
    const double blocks = placement.blocks;
    const double fullGrid = 1.0 * placement.residentBlocks * model.multiprocessors;
    if (blocks < fullGrid / 2) {
      // Only a thread that loops has work to hand to others.
      const double turns = std::ranges::max(work_.stretches, {}, &StretchLoad::onPath).onPath;
      const double factor = std::min(fullGrid / blocks, std::max(turns, 1.0));
      offer({.cause = Cause::SmallGrid, .actual = blocks, .ideal = fullGrid}, line, spreadOver(factor), 1.5);
    } else if (resident <= slots / 2) {
      Workload cured = spreadOver(std::max(1.0, fullGrid * slots / resident / blocks));
      cured.placement.residentBlocks = slots / placement.warps();
      offer({.cause = Cause::LowOccupancy, .actual = resident, .ideal = slots}, line, cured, kClearGain);
    }
    const double filled = 1.0 * placement.threads / (placement.warps() * abi::kWarpSize);
    if (filled <= 0.8 && blocks > 1) {
      Workload cured = work_;
      cured.placement.blocks = std::ceil(blocks * placement.threads / 256);
      cured.placement.threads = 256;
      cured.placement.residentBlocks = std::max(1.0, resident / cured.placement.warps());
      for (StretchLoad& stretch : cured.stretches) stretch.executions *= filled;
      for (AccessLoad& access : cured.accesses) access.cycles *= filled;
      offer({.cause = Cause::PartialWarps, .actual = 1.0 * placement.threads}, line, cured, kSmallGain);
    } else if (now_.bound == Bound::BlockRate) {
      offer({.cause = Cause::ShortBlocks, .actual = blocks, .ideal = std::ceil(blocks / 4)}, line, spreadOver(0.25),
            1.3);
    }
  }

  const Workload& work_;
  const Listing& listing_;
  const SiteMap& sites_;
  const Tally& tally_;
  const std::vector<findings::LineProfile>& lines_;
  Prediction now_;
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> advise(const Workload& work, const SiteMap& sites, const Tally& tally,
                           const std::vector<findings::LineProfile>& lines) {
  return lines.empty() ? std::vector<Advice>() : Adviser(work, sites, tally, lines).run();
}

}  // namespace heddle::profile
