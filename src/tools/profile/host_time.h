// The host's side of the GPU's clock: its own work takes what it takes, and a call takes what the timeline says.
#pragma once

#include <chrono>

#include "os/host_clock.h"
#include "tools/profile/session.h"

namespace heddle::profile {

/// Each method is for the calling thread's outermost call, and takes the session's lock.
class HostTime {
 public:
  explicit HostTime(Session& session);
  HostTime(const HostTime&) = delete;

  void startCall();
  /// Call it before the call puts anything on the timeline. It counts the time since the thread's last call.
  void arrive();
  /// In place of `arrive`: the thread has spent that time on work that a GPU would do.
  static void forgetAbsence();
  static void spend(double microseconds);
  void endCall(const char* name);

  void addRange(const char* name, os::HostClock::Time start, os::HostClock::Time end);

 private:
  using SystemClock = std::chrono::steady_clock;

  double onTimeline(os::HostClock::Time time) const;
  /// How long some thread has been in a call, in all.
  SystemClock::duration timeInCalls(SystemClock::time_point now) const;

  Session& session_;
  const os::HostClock* clock_;
  os::HostClock::Time origin_;
  double negligible_;
  uint32_t openCalls_ = 0;
  SystemClock::time_point busySince_;
  SystemClock::duration busyBefore_ = {};
};

}  // namespace heddle::profile
