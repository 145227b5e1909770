#include "tools/profile/host_time.h"

#include <algorithm>

#include "os/library.h"

namespace heddle::profile {
namespace {

using Microseconds = std::chrono::duration<double, std::micro>;

/// Less than this between two calls counts as nothing, so that a prediction does not carry the CPU's interrupts. An
/// interpreter's calls pass through heddle's own Python, which a GPU would not need.
constexpr double kNegligible = 200, kNegligibleInPython = 2000;

struct HostThreadTime {
  const HostTime* owner;
  bool isInCall, hasArrived;
  double now;    // On the timeline.
  double start;  // Of the open call.
  double absence, spent;
  // At the end of its last call.
  os::ThreadUse use;
  std::chrono::steady_clock::duration outsideCalls;
};

thread_local constinit HostThreadTime thisHostThread = {};

}  // namespace

HostTime::HostTime(Session& session)
    : session_(session),
      clock_(os::hostClock()),
      origin_(clock_ != nullptr ? clock_->now() : os::HostClock::Time()),
      negligible_(os::findGlobalSymbol("Py_IsInitialized") != nullptr ? kNegligibleInPython : kNegligible) {}

double HostTime::onTimeline(os::HostClock::Time time) const { return Microseconds(time - origin_).count(); }

HostTime::SystemClock::duration HostTime::timeInCalls(SystemClock::time_point now) const {
  return busyBefore_ + (openCalls_ != 0 ? now - busySince_ : SystemClock::duration());
}

void HostTime::startCall() {
  HostThreadTime& thread = thisHostThread;
  const os::ThreadUse use = os::threadUse();
  if (clock_ != nullptr) clock_->bypass(1);
  const std::lock_guard lock(session_.mutex);
  if (clock_ != nullptr) clock_->stop();
  const SystemClock::time_point now = SystemClock::now();
  if (thread.owner != this) {
    thread = {.owner = this, .now = session_.timeline().host()};
  } else {
    // A thread that never slept was kept waiting only by other processes.
    const auto outside = now.time_since_epoch() - timeInCalls(now) - thread.outsideCalls;
    const bool hasSlept = use.sleeps != thread.use.sleeps;
    const double absence = Microseconds(hasSlept ? outside : use.onCpu - thread.use.onCpu).count();
    thread.absence = absence > (hasSlept ? kNegligible : negligible_) ? absence : 0;
  }
  if (openCalls_++ == 0) busySince_ = now;
  thread.isInCall = true;
  thread.hasArrived = false;
}

void HostTime::arrive() {
  HostThreadTime& thread = thisHostThread;
  if (!thread.isInCall || std::exchange(thread.hasArrived, true)) return;
  const std::lock_guard lock(session_.mutex);
  thread.now += std::exchange(thread.absence, 0);
  if (clock_ != nullptr) thread.now = std::max(thread.now, onTimeline(clock_->lastRead()));
  session_.timeline().hostReaches(thread.now);
  thread.start = std::max(thread.now, session_.timeline().host());
}

void HostTime::forgetAbsence() { thisHostThread.absence = 0; }

void HostTime::spend(double microseconds) { thisHostThread.spent += microseconds; }

void HostTime::endCall(const char* name) {
  HostThreadTime& thread = thisHostThread;
  if (!thread.isInCall || thread.owner != this) return;
  arrive();
  {
    const std::lock_guard lock(session_.mutex);
    Timeline& timeline = session_.timeline();
    thread.now = std::max(thread.now, timeline.host()) + std::exchange(thread.spent, 0);
    timeline.hostReaches(thread.now);
    if (thread.now > thread.start) session_.add(findings::HostSpan{name, thread.start, thread.now - thread.start});
    const SystemClock::time_point now = SystemClock::now();
    busyBefore_ = timeInCalls(now);
    busySince_ = now;
    --openCalls_;
    thread.outsideCalls = now.time_since_epoch() - busyBefore_;
    thread.use = os::threadUse();
    if (clock_ != nullptr) clock_->resume(origin_ + std::chrono::ceil<os::HostClock::Time>(Microseconds(thread.now)));
  }
  thread.isInCall = false;
  if (clock_ != nullptr) clock_->bypass(-1);
}

void HostTime::addRange(const char* name, os::HostClock::Time start, os::HostClock::Time end) {
  const std::lock_guard lock(session_.mutex);
  const double from = std::max(0.0, onTimeline(start));
  session_.add(findings::HostSpan{name, from, onTimeline(end) - from, true});
}

}  // namespace heddle::profile
