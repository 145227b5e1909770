#include "tools/profile/critical_path.h"

#include <algorithm>

#include "tools/profile/code/unrolling.h"

namespace heddle::profile {
namespace {

/// A clock that runs along the text. A result may arrive after its stretch has ended, and then delays a later one.
class Walk {
 public:
  Walk(const Workload& work, std::span<const float> latencies)
      : listing_(*work.listing), timing_(work.model->timing), latencies_(latencies), ready_(listing_.registers) {}

  /// Gives the cycles that one of `turns` took, which overlap as those of an unrolled loop do.
  double pass(const Stretch& stretch, uint32_t turns) {
    const double start = now_;
    double end = start + turns * ownThroughput(stretch);
    const uint32_t length = stretch.end - stretch.first;
    for (uint32_t count = 0; count < turns * length; ++count) {
      const uint32_t at = stretch.first + count % length;
      const Step& step = listing_.steps[at];
      double issue = start;
      for (const uint32_t read : step.reads) issue = std::max(issue, ready_[read]);
      issue = order(step.ordering, issue, latencies_[at]);
      for (const uint32_t written : step.writes) ready_[written] = issue + latencies_[at];
      // A copy of a value costs nothing, so it does not wait for it.
      if (step.cost.pipes[Pipe::Issue] > 0) end = std::max(end, issue + 1);
    }
    now_ = std::max(end, barrier_) + (stretch.forks ? timing_.branchCycles : 0);
    return (now_ - start) / turns;
  }

 private:
  /// A warp has one quarter of each pipe.
  double ownThroughput(const Stretch& stretch) const {
    double cycles = stretch.pipes[Pipe::Issue] * timing_.issueInterval;
    for (const Pipe pipe : {Pipe::Float, Pipe::Integer, Pipe::Multiply, Pipe::Double, Pipe::Special, Pipe::Tensor}) {
      cycles = std::max(cycles, 4 * stretch.pipes[pipe] / timing_.pipeRates[static_cast<size_t>(pipe)]);
    }
    return cycles;
  }

  /// A load stays behind the stores that might alias it, and every access behind a barrier.
  double order(Ordering ordering, double issue, double latency) {
    using enum Ordering;
    if (ordering == None) return issue;
    issue = std::max(issue, barrier_);
    if (ordering == GlobalLoad || ordering == GlobalStore) issue = std::max(issue, globalStore_);
    if (ordering == SharedLoad || ordering == SharedStore) issue = std::max(issue, sharedStore_);
    if (ordering == GlobalStore) globalStore_ = issue;
    if (ordering == SharedStore) sharedStore_ = issue;
    if (ordering == AsyncCopy) copies_ = std::max(copies_, issue + latency);
    if (ordering == AsyncWait) barrier_ = std::max(issue, copies_);
    if (ordering == Barrier) barrier_ = std::max(issue, lastAccess_) + latency;
    lastAccess_ = std::max(lastAccess_, issue);
    return issue;
  }

  const Listing& listing_;
  const device::Timing& timing_;
  std::span<const float> latencies_;
  std::vector<double> ready_;
  double now_ = 0, barrier_ = 0, globalStore_ = 0, sharedStore_ = 0, copies_ = 0, lastAccess_ = 0;
};

/// About how often a warp enters the loop that starts here.
double entriesOf(const Workload& work, uint32_t head) {
  return head > 0 ? std::max(work.stretches[head - 1].onPath, 1.0) : 1;
}

}  // namespace

double criticalPath(const Workload& work, std::span<const float> latencies) {
  const std::vector<Stretch>& stretches = work.listing->stretches;
  Walk walk(work, latencies);
  const auto pass = [&](uint32_t index) {
    const bool overlaps =
        stretches[index].isUnrolled && work.stretches[index].onPath >= kUnrolledTurns * entriesOf(work, index);
    return walk.pass(stretches[index], overlaps ? kUnrolledTurns : 1);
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
  return total;
}

}  // namespace heddle::profile
