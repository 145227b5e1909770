// When each piece of work would run on the modelled GPU, if the host spent no time but that of its calls and
// what `hostReaches` says.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "device/model/timing.h"
#include "tools/findings/profile.h"

namespace heddle::profile {

/// Calls are placed in the order in which the host made them, so the result does not depend on how the CPU ran them.
/// Not for several threads at once.
class Timeline {
 public:
  struct StreamName {
    uint32_t device = 0;
    const void* identity = nullptr;
    bool isDefault = false;
    bool isBlocking = false;  ///< It takes turns with the default stream.
  };

  enum class Engine : uint8_t { Compute, ToDevice, ToHost, Count };

  struct Job {
    findings::Span span;
    findings::Span migration;  ///< Of the managed memory that it faults on, if that has any bytes.
    Engine engine = Engine::Compute;
    double share = 1;  ///< Of its engine. Small kernels of different streams run side by side.
    bool isInGraph = false;
    bool isKnown = false;
    bool isDropped = false;  ///< It never ran.
  };
  /// The time at which an event was reached, once it is placed.
  using Mark = std::shared_ptr<std::optional<double>>;

  Timeline(const device::Timing& timing, std::function<void(const findings::Span&)> emit)
      : timing_(timing), emit_(std::move(emit)) {}

  /// The job holds back all later calls until it is known and `advance` is called.
  std::shared_ptr<Job> queue(const StreamName& stream, findings::Span span);
  Mark record(const StreamName& stream);
  void makeWait(const StreamName& stream, Mark mark);
  void hostReaches(double time);
  /// The cost of launching a graph, whose nodes then cost the host nothing.
  void hostQueues();
  void hostWaits(Mark mark);
  void hostWaitsFor(const StreamName& stream);
  void hostWaitsFor(uint32_t device);

  /// After the calls that have been placed.
  double host() const { return host_; }
  void advance();
  /// Leaves out the jobs that are still not known.
  void finish();

 private:
  struct Call {
    std::shared_ptr<Job> job;
    std::function<void()> place;
  };
  struct Stream {
    uint32_t number = 0;
    double freeAt = 0;
  };
  /// An engine's latest time without a pause.
  struct Busy {
    double since = 0, until = 0;
  };

  struct Gpu {
    std::map<const void*, Stream> streams;
    uint32_t numberedStreams = 0;
    double defaultFreeAt = 0, blockingFreeAt = 0, allFreeAt = 0;
    findings::EnumArray<Engine, Busy> engines = {};
  };

  void add(Call call);
  void wakeAfter(double end);
  double freeTime(const StreamName& stream);
  void occupy(const StreamName& stream, double until);
  void place(const StreamName& stream, Job& job);
  void placeSpan(const StreamName& stream, findings::Span& span, Engine kind, double share);

  const device::Timing& timing_;
  std::function<void(const findings::Span&)> emit_;
  std::deque<Call> calls_;
  std::map<uint32_t, Gpu> gpus_;
  double host_ = 0;
};

}  // namespace heddle::profile
