// When each piece of work would run on the modelled GPU, if the host spent no time but that of its calls.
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

  struct Job {
    findings::Span span;
    double share = 1;  ///< Of its engine. Small kernels of different streams run side by side.
    bool isKnown = false;
    bool isDropped = false;  ///< It never ran.
  };
  /// The time at which an event was reached.
  using Mark = std::shared_ptr<double>;

  Timeline(const device::Timing& timing, std::function<void(const findings::Span&)> emit)
      : timing_(timing), emit_(std::move(emit)) {}

  /// The job holds back all later calls until it is known and `advance` is called.
  std::shared_ptr<Job> queue(const StreamName& stream, findings::Span span);
  Mark record(const StreamName& stream);
  void makeWait(const StreamName& stream, Mark mark);
  void hostWaits(Mark mark);
  void hostWaitsFor(uint32_t device);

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
  struct Gpu {
    std::map<const void*, Stream> streams;
    uint32_t numberedStreams = 0;
    double defaultFreeAt = 0, blockingFreeAt = 0, allFreeAt = 0;
    std::array<double, 3> engineFreeAt = {};  // For kernels, and for copies each way.
  };

  void add(Call call);
  double readyTime(const StreamName& stream);
  void occupy(const StreamName& stream, double until);
  void place(const StreamName& stream, Job& job);

  const device::Timing& timing_;
  std::function<void(const findings::Span&)> emit_;
  std::deque<Call> calls_;
  std::map<uint32_t, Gpu> gpus_;
  double host_ = 0;
};

}  // namespace heddle::profile
