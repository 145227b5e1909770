#include "tools/profile/critical_path.h"

#include <algorithm>
#include <cmath>

#include "tools/profile/code/unrolling.h"

namespace heddle::profile {
namespace {

constexpr std::array kArithmeticPipes = {Pipe::Issue,  Pipe::Float,   Pipe::Integer, Pipe::Multiply,
                                         Pipe::Double, Pipe::Special, Pipe::Tensor};

/// What one warp asks of the multiprocessor from one barrier, or the start of a stretch, to the next.
struct Phase {
  double start = 0;
  findings::EnumArray<Pipe, double> pipes = {};
};

/// A clock that runs along the text. A result may arrive after its stretch has ended, and then delays a later one.
class Walk {
 public:
  Walk(const Workload& work, std::span<const StepTiming> timings)
      : listing_(*work.listing), timing_(work.model->timing), timings_(timings), ready_(listing_.registers) {
    for (size_t at = 0; at < timings.size(); ++at) {
      if (listing_.steps[at].ordering == Ordering::AsyncCopy)
        copyLatency_ = std::max<double>(copyLatency_, timings[at].latency);
    }
  }

  /// Gives the cycles that one of `turns` took, which overlap as those of an unrolled loop do. `crowd` warps take the
  /// stretch together.
  double pass(const Stretch& stretch, uint32_t turns, double crowd) {
    const double start = now_;
    double end = start;
    Phase phase = {start};
    const uint32_t length = stretch.end - stretch.first;
    for (uint32_t count = 0; count < turns * length; ++count) {
      const uint32_t at = stretch.first + count % length;
      const Step& step = listing_.steps[at];
      double issue = start;
      for (const uint32_t read : step.reads) issue = std::max(issue, ready_[read]);
      if (step.cost.counter == Counter::Barriers) issue = endOf(phase, std::max({issue, end, barrier_}), crowd);
      issue = order(step, issue, timings_[at].latency);
      if (step.cost.counter == Counter::Barriers) phase = {barrier_};
      for (const uint32_t written : step.writes) ready_[written] = issue + timings_[at].latency;
      // A copy of a value costs nothing, so it does not wait for it.
      if (step.cost.pipes[Pipe::Issue] > 0) end = std::max(end, issue + 1);
      for (const Pipe pipe : kArithmeticPipes) phase.pipes[pipe] += step.cost.pipes[pipe];
      phase.pipes[Pipe::Memory] += timings_[at].l1Cycles;
    }
    now_ = endOf(phase, std::max(end, barrier_), crowd) + (stretch.forks ? timing_.branchCycles : 0);
    return (now_ - start) / turns;
  }

 private:
  /// `end` is that of its longest chain of results.
  double endOf(const Phase& phase, double end, double crowd) const {
    // A warp has one quarter of each pipe but the L1 cache.
    double own = phase.pipes[Pipe::Issue] * timing_.issueInterval, arithmetic = 0;
    for (const Pipe pipe : kArithmeticPipes) {
      const double cycles = phase.pipes[pipe] / timing_.pipeRates[static_cast<size_t>(pipe)];
      own = std::max(own, 4 * cycles);
      arithmetic = std::max(arithmetic, cycles);
    }
    const double alone = std::max(end - phase.start, own);
    const double others = (crowd - 1) * std::hypot(arithmetic, phase.pipes[Pipe::Memory]);
    return phase.start + std::max(std::hypot(alone, others), crowd * std::max(arithmetic, phase.pipes[Pipe::Memory]));
  }

  /// A load stays behind the stores that might alias it, and every access behind a barrier.
  double order(const Step& step, double issue, double latency) {
    using enum Ordering;
    const Ordering ordering = step.ordering;
    if (ordering == None) return issue;
    issue = std::max(issue, barrier_);
    if (ordering == GlobalLoad || ordering == GlobalStore) issue = std::max(issue, globalStore_);
    if (ordering == SharedLoad || ordering == SharedStore) issue = std::max(issue, sharedStore_);
    if (ordering == GlobalStore) globalStore_ = issue;
    if (ordering == SharedStore) sharedStore_ = issue;
    if (ordering == AsyncCopy) copies_ = std::max(copies_, issue + latency);
    if (ordering == AsyncWait) {
      // With several groups on their way, one ends after each such part of a copy's latency.
      const double ends = lastWait_ + copyLatency_ / (step.groupsLeftPending + 1);
      barrier_ = lastWait_ = std::max({issue, ends, step.groupsLeftPending == 0 ? copies_ : 0});
    }
    if (ordering == Barrier) barrier_ = std::max(issue, lastAccess_) + latency;
    lastAccess_ = std::max(lastAccess_, issue);
    return issue;
  }

  const Listing& listing_;
  const device::Timing& timing_;
  std::span<const StepTiming> timings_;
  std::vector<double> ready_;
  double now_ = 0, barrier_ = 0, globalStore_ = 0, sharedStore_ = 0, lastAccess_ = 0;
  double copies_ = 0, copyLatency_ = 0, lastWait_ = 0;
};

/// A stage of a pipeline of bulk loads is filled and then used, and only the other stages can overlap with that.
double withBulkLoads(const Workload& work, std::span<const StepTiming> timings, double path) {
  double longest = path;
  for (const AccessLoad& load : work.accesses) {
    if (load.stages == 0) continue;
    const double latency = timings[load.step].latency, fills = load.requests / work.placement.blocks;
    longest = std::max({longest, path + latency, (path + fills * latency) / load.stages});
  }
  return longest;
}

/// About how often a warp enters the loop that starts here.
double entriesOf(const Workload& work, uint32_t head) {
  return head > 0 ? std::max(work.stretches[head - 1].onPath, 1.0) : 1;
}

}  // namespace

double criticalPath(const Workload& work, std::span<const StepTiming> timings) {
  const std::vector<Stretch>& stretches = work.listing->stretches;
  Walk walk(work, timings);
  const auto pass = [&](uint32_t index) {
    const bool overlaps =
        stretches[index].isUnrolled && work.stretches[index].onPath >= kUnrolledTurns * entriesOf(work, index);
    const StretchLoad& load = work.stretches[index];
    const double crowd = work.listing->hasBarrier ? load.executions / work.placement.blocks / load.onPath : 1;
    return walk.pass(stretches[index], overlaps ? kUnrolledTurns : 1,
                     std::clamp<double>(crowd, 1, work.placement.warps()));
  };
  std::vector<double> first(stretches.size());
  std::vector<double> cycles(stretches.size());
  std::vector<bool> isSteady(stretches.size());
  for (uint32_t index = 0; index < stretches.size(); ++index) {
    const double runs = work.stretches[index].onPath;
    if (runs == 0) continue;
    first[index] = pass(index);
    cycles[index] = runs * first[index];
    // A second turn of a loop shows what each turn waits for from the one before.
    const uint32_t start = stretches[index].loopStart;
    if (start > index) continue;
    const double entries = entriesOf(work, start);
    for (uint32_t again = start; again <= index; ++again) {
      const double turns = work.stretches[again].onPath;
      if (turns == 0) continue;
      const double steady = pass(again);
      if (!isSteady[again]) cycles[again] = turns * steady + std::min(turns, entries) * (first[again] - steady);
      isSteady[again] = true;
    }
  }
  double total = 0;
  for (const double each : cycles) total += each;
  return withBulkLoads(work, timings, total);
}

}  // namespace heddle::profile
