#include "tools/profile/time_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tools/profile/critical_path.h"

namespace heddle::profile {
namespace {

/// Bounds combine as a p-norm: two that are equal take 2^(1/p) times as long as one. The critical path has a part of
/// the throughputs in it already, so it adds less to them than they do to each other.
constexpr double kSharpness = 3;
constexpr double kLatencySharpness = 4;
/// How far the largest bound decides a line's share of the time.
constexpr double kShareSharpness = 6;

/// Adds up what each instruction asks of each resource.
class Demands {
 public:
  /// `byLine`, if given, receives the same for each line.
  Demands(const Workload& work, std::vector<findings::EnumArray<Bound, double>>* byLine)
      : work_(work), listing_(*work.listing), timing_(work.model->timing), byLine_(byLine) {
    const double multiprocessors = work.model->multiprocessors;
    const double blocks = work.placement.blocks;
    cycle_ = 1e3 / work.model->clockKilohertz;
    blocksOnBusiest_ = std::ceil(blocks / multiprocessors);
    busiestCycle_ = cycle_ * std::max(blocksOnBusiest_, work.heaviestBlock) / blocks;
    for (const Step& step : listing_.steps) {
      timings_.push_back(
          {static_cast<float>(step.cost.latency + work.placement.warps() * cyclesOf(step.cost.pipes, Pipe::Barrier)),
           step.cost.pipes[Pipe::Memory]});
    }
    chargeInstructions();
    for (const AccessLoad& access : work.accesses) {
      if (access.requests > 0) chargeAccess(access);
    }
    chargeLatency();
    bounds_[Bound::Launch] = timing_.launchMicroseconds;
    bounds_[Bound::BlockRate] = blocks / timing_.blocksPerMicrosecond;
  }

  const findings::EnumArray<Bound, double>& bounds() const { return bounds_; }

 private:
  void charge(Bound bound, uint32_t step, double time) {
    bounds_[bound] += time;
    if (byLine_ != nullptr) (*byLine_)[listing_.steps[step].line][bound] += time;
  }

  double cyclesOf(const findings::EnumArray<Pipe, float>& pipes, Pipe pipe) const {
    return pipes[pipe] / timing_.pipeRates[static_cast<size_t>(pipe)];
  }

  void chargeInstructions() {
    // The busiest of the pipes that ordinary instructions take stands for them all.
    findings::EnumArray<Pipe, double> totals = {};
    for (size_t index = 0; index < listing_.stretches.size(); ++index) {
      for (const Pipe pipe : {Pipe::Issue, Pipe::Float, Pipe::Integer, Pipe::Multiply, Pipe::Barrier}) {
        totals[pipe] += work_.stretches[index].executions * cyclesOf(listing_.stretches[index].pipes, pipe);
      }
    }
    const auto busiest = static_cast<Pipe>(std::ranges::max_element(totals) - totals.begin());
    for (uint32_t at = 0; at < listing_.steps.size(); ++at) {
      const Step& step = listing_.steps[at];
      const double time = work_.stretches[step.stretch].executions * busiestCycle_;
      if (time == 0 || step.cost.pipes[Pipe::Issue] == 0) continue;
      charge(Bound::Issue, at, time * cyclesOf(step.cost.pipes, busiest));
      charge(Bound::Double, at, time * cyclesOf(step.cost.pipes, Pipe::Double));
      charge(Bound::Special, at, time * cyclesOf(step.cost.pipes, Pipe::Special));
      charge(Bound::Tensor, at, time * cyclesOf(step.cost.pipes, Pipe::Tensor));
      charge(Bound::L1, at, time * cyclesOf(step.cost.pipes, Pipe::Memory));
    }
  }

  void chargeAccess(const AccessLoad& access) {
    const Step& step = listing_.steps[access.step];
    double cycles = access.cycles;
    if (access.kind == AccessKind::SharedAtomic) {
      const double retries = std::pow(cycles / access.requests, timing_.sharedFloatAtomicGrowth - 1);
      cycles *= step.isFloatAtomic ? timing_.sharedFloatAtomicCycles * retries : timing_.sharedAtomicCycles;
    } else if (access.kind == AccessKind::Constant) {
      // At a fixed address, a constant is an operand of the instruction that uses it.
      if (step.reads.empty()) return;
      cycles *= 2;
    }
    charge(access.kind == AccessKind::SharedAtomic ? Bound::Atomics : Bound::L1, access.step, cycles * busiestCycle_);
    const double nearest = isShared(access.kind) ? timing_.sharedLatency : timing_.l1Latency;
    StepTiming& own = timings_[access.step];
    if (!step.isBulk) own.l1Cycles += cycles / std::max(work_.stretches[step.stretch].executions, 1.0);
    own.latency = std::max<double>(own.latency, nearest + 2 * std::max(cycles / access.requests - 1, 0.0) +
                                                    access.pastL1 * (timing_.l2Latency - nearest) +
                                                    access.pastL2 * (timing_.dramLatency - timing_.l2Latency));
    if (access.kind == AccessKind::GlobalStore)
      drains_ = std::max(drains_, std::min(1.0, work_.stretches[step.stretch].onPath));

    const double l2Nanoseconds = access.kind == AccessKind::GlobalLoad
                                     ? access.l2Lines * timing_.l2ReadLine + access.l2Sectors * timing_.l2ReadSector
                                     : access.l2Lines * timing_.l2WriteLine + access.l2Sectors * timing_.l2WriteSector +
                                           access.partialSectors * timing_.l2PartialSector;
    // A multiprocessor can take about twice its share of the L2 cache's rate.
    const double crowding = std::max(1.0, busiestCycle_ / cycle_ * work_.model->multiprocessors / 2);
    charge(Bound::L2, access.step, crowding * l2Nanoseconds / 1e3);
    const double atRandom =
        access.kind == AccessKind::GlobalLoad ? timing_.dramGatherFactor : timing_.dramScatterFactor;
    const double dramBytes = access.dramSectors * kSectorBytes * std::lerp(1.0, atRandom, access.scattered);
    charge(Bound::Dram, access.step, dramBytes / timing_.dramBytesPerMicrosecond);
    const double pass = std::max(work_.hottestSlice * timing_.atomicPass,
                                 step.isFloatAtomic ? work_.hottestSector * timing_.floatAtomicPass : 0);
    charge(Bound::Atomics, access.step, access.passes * pass / 1e3);
  }

  /// A multiprocessor runs its blocks a few at a time, and each takes at least its critical path.
  void chargeLatency() {
    const double path = criticalPath(work_, timings_);
    const double turnover =
        timing_.blockCycles + timing_.warpStartCycles * work_.placement.warps() + drains_ * timing_.storeDrainCycles;
    const double waves = std::ceil(blocksOnBusiest_ / work_.placement.residentBlocks);
    const double time = (std::max(waves, work_.heaviestBlock) * path + (waves - 1) * turnover) * cycle_;
    const auto waitOf = [&](uint32_t at) {
      return work_.stretches[listing_.steps[at].stretch].onPath * timings_[at].latency *
             (listing_.steps[at].writes.empty() && listing_.steps[at].ordering != Ordering::Barrier ? 0 : 1);
    };
    bounds_[Bound::Latency] = time;
    if (byLine_ == nullptr) return;
    for (uint32_t at = 0; at < timings_.size(); ++at) (*byLine_)[listing_.steps[at].line][Bound::Latency] += waitOf(at);
  }

  const Workload& work_;
  const Listing& listing_;
  const device::Timing& timing_;
  std::vector<findings::EnumArray<Bound, double>>* byLine_;
  double cycle_;  // In microseconds.
  double blocksOnBusiest_;
  double busiestCycle_;  // What a cycle's work, spread over the whole grid, takes the busiest multiprocessor.
  double drains_ = 0;    // The share of blocks that end with stores on their way.
  std::vector<StepTiming> timings_;
  findings::EnumArray<Bound, double> bounds_ = {};
};

double norm(std::span<const double> values, double sharpness) {
  double sum = 0;
  for (const double value : values) sum += value > 0 ? std::pow(value, sharpness) : 0;
  return std::pow(sum, 1 / sharpness);
}

}  // namespace

Prediction predict(const Workload& work) {
  Prediction prediction = {.bounds = Demands(work, nullptr).bounds()};
  findings::EnumArray<Bound, double> throughputs = prediction.bounds;
  const double launch = std::exchange(throughputs[Bound::Launch], 0);
  const double latency = std::exchange(throughputs[Bound::Latency], 0);
  prediction.time = launch + norm(std::array{norm(throughputs, kSharpness), latency}, kLatencySharpness);
  prediction.bound = static_cast<Bound>(std::ranges::max_element(prediction.bounds) - prediction.bounds.begin());
  return prediction;
}

std::vector<double> shareByLine(const Workload& work) {
  std::vector<findings::EnumArray<Bound, double>> byLine(work.listing->lines.size());
  const findings::EnumArray<Bound, double> bounds = Demands(work, &byLine).bounds();
  std::vector<double> shares(byLine.size());
  double allWeights = 0;
  for (size_t bound = 0; bound < bounds.size(); ++bound) {
    double total = 0;
    for (const auto& line : byLine) total += line.at(bound);
    if (total == 0) continue;
    const double weight = std::pow(bounds.at(bound), kShareSharpness);
    allWeights += weight;
    for (size_t line = 0; line < byLine.size(); ++line) shares[line] += weight * byLine[line].at(bound) / total;
  }
  for (double& share : shares) share = allWeights > 0 ? share / allWeights : 0;
  return shares;
}

}  // namespace heddle::profile
