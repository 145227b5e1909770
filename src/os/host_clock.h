// The clock that libheddle-clock.so, once it is preloaded, puts in the place of the system's.
#pragma once

#include <chrono>

namespace heddle::os {

inline constexpr const char* kHostClockLibrary = "libheddle-clock.so";

/// It runs at the system's rate until it is stopped, and never goes back. The caller serialises `stop` and `resume`.
struct HostClock {
  using Time = std::chrono::nanoseconds;
  using RangeSink = void (*)(const char* name, Time start, Time end);

  /// Takes it as read by the calling thread.
  Time (*now)();
  /// The latest time that the calling thread has read.
  Time (*lastRead)();
  /// Calls nest, over all threads. `resume` sets it, as far as that takes back nothing that was read.
  void (*stop)();
  void (*resume)(Time time);
  /// While the sum of the changes is above 0, the calling thread sees the system's clock.
  void (*bypass)(int change);
  /// Has the function called at the end of each of the program's NVTX ranges.
  void (*tellRanges)(RangeSink sink);
};

/// Null unless the library is loaded.
const HostClock* hostClock();

/// What the calling thread has done so far.
struct ThreadUse {
  std::chrono::nanoseconds onCpu;
  long sleeps;
};

ThreadUse threadUse();

}  // namespace heddle::os
