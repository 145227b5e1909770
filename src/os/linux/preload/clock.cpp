// libheddle-clock.so: the C library's clocks, sleeps and deadlines, on os::HostClock. It takes no lock, since a
// signal's handler may ask for the time.
#include <dlfcn.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "os/host_clock.h"

#define EXPORTED extern "C" [[gnu::visibility("default")]]
/// The C library's own function of this name.
#define NEXT(name) next<decltype(name)>(#name, [] {})

namespace heddle::os {
namespace {

using Time = HostClock::Time;
constexpr int64_t kBillion = 1'000'000'000;

/// Each use has a lambda of its own, and so a variable of its own.
template <class Function, class Use>
Function* next(const char* name, Use /*use*/) {
  static constinit std::atomic<void*> found = nullptr;
  if (found == nullptr) found = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<Function*>(found.load());
}

struct OpenRange {
  char* name;
  int64_t start;
  OpenRange* outer;
};

// Times are nanoseconds of CLOCK_MONOTONIC.
struct Reader {
  int bypasses;
  int64_t lastRead, lastReadBySystem;
  uint64_t lastReadInStop;  // Which stop, or 0.
  int64_t awakeAt;          // The end of its latest sleep.
  int64_t slept, lastOnCpu;
  OpenRange* ranges;
};

[[gnu::tls_model("initial-exec")]] thread_local constinit Reader reader = {};
constinit std::atomic<int64_t> offset = 0, stoppedAt = 0, latest = 0;
constinit std::atomic<uint64_t> stops = 0;
constinit int stoppers = 0;
constinit std::atomic<HostClock::RangeSink> rangeSink = nullptr;

int64_t systemTime(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time = {};
  NEXT(clock_gettime)(clock, &time);
  return time.tv_sec * kBillion + time.tv_nsec;
}

int64_t raise(std::atomic<int64_t>& value, int64_t least) {
  int64_t seen = value;
  while (seen < least && !value.compare_exchange_weak(seen, least)) continue;
  return std::max(seen, least);
}

/// While another thread has stopped the clock, one that sleeps or watches it moves it on, or its timeout would never
/// come.
int64_t peek(int64_t system) {
  const int64_t stopped = stoppedAt;
  const bool watches = stopped != 0 && reader.lastReadInStop == stops;
  const int64_t plain = stopped != 0 ? stopped : system + offset;
  return std::max(
      {plain, latest.load(), reader.awakeAt, watches ? reader.lastRead + system - reader.lastReadBySystem : 0});
}

int64_t readClock() {
  const int64_t system = systemTime();
  reader.lastRead = raise(latest, peek(system));
  reader.lastReadBySystem = system;
  reader.lastReadInStop = stoppedAt != 0 ? stops.load() : 0;
  if (stoppedAt == 0) raise(offset, reader.lastRead - system);
  return reader.lastRead;
}

/// Each of the system's clocks keeps the distance from CLOCK_MONOTONIC that it first had.
int64_t readClock(clockid_t clock) {
  static constinit std::array<std::atomic<int64_t>, CLOCK_TAI + 1> distances = {};
  if (clock == CLOCK_MONOTONIC) return readClock();
  int64_t unknown = 0;
  if (distances[clock] == 0) {
    const int64_t base = clock == CLOCK_PROCESS_CPUTIME_ID ? readClock() - reader.slept : systemTime();
    distances[clock].compare_exchange_strong(unknown, (systemTime(clock) - base) | 1);
  }
  const int64_t time = readClock() + distances[clock];
  // A thread spins while it waits for a GPU, so programs time kernels with clock().
  return clock == CLOCK_PROCESS_CPUTIME_ID ? reader.lastOnCpu = std::max(reader.lastOnCpu, time - reader.slept) : time;
}

/// `sleep` gives whether it lasted until its time was up.
void sleeping(const auto& sleep) {
  const int64_t system = systemTime(), start = peek(system);
  if (!sleep() || reader.bypasses > 0) return;
  const int64_t length = systemTime() - system;
  reader.awakeAt = start + length;
  reader.slept += length;
}

auto sleepFor(const auto& sleep) {
  decltype(sleep()) result = {};
  sleeping([&] { return result = sleep(), true; });
  return result;
}

timespec bySystem(timespec deadline) {
  const int64_t system = systemTime(), lag = system - peek(system);
  if (reader.bypasses > 0 || deadline.tv_sec > INT32_MAX * int64_t{2} || deadline.tv_sec <= 0 || deadline.tv_nsec < 0 ||
      deadline.tv_nsec >= kBillion) {
    return deadline;
  }
  const int64_t time = std::max<int64_t>(1, deadline.tv_sec * kBillion + deadline.tv_nsec + lag);
  return {time / kBillion, time % kBillion};
}

auto waitUntil(const timespec* deadline, const auto& wait) {
  if (deadline == nullptr) return wait(deadline);
  decltype(wait(deadline)) result = {};
  sleeping([&] {
    const timespec moved = bySystem(*deadline);
    result = wait(&moved);
    return result == ETIMEDOUT || (result == -1 && errno == ETIMEDOUT);
  });
  return result;
}

void stop() {
  if (stoppers++ != 0) return;
  ++stops;
  stoppedAt = std::max(latest.load(), systemTime() + offset);
}

void resume(Time time) {
  const int64_t now = std::max(time.count(), latest.load());
  if (--stoppers == 0) offset = now - systemTime();
  stoppedAt = stoppers == 0 ? 0 : now;
}

/// The threads that have stopped the clock are not in the child.
[[gnu::constructor]] void restartInChildren() {
  pthread_atfork(nullptr, nullptr, [] {
    while (stoppers > 0) resume(Time(stoppedAt));
  });
}

}  // namespace

EXPORTED const HostClock heddleHostClock = {.now = [] { return Time(readClock()); },
                                            .lastRead = [] { return Time(reader.lastRead); },
                                            .stop = stop,
                                            .resume = resume,
                                            .bypass = [](int change) { reader.bypasses += change; },
                                            .tellRanges = [](HostClock::RangeSink sink) { rangeSink = sink; }};

// nvToolsExt.h calls these four.
EXPORTED void* heddleStartRange(const char* name) {
  auto* range = static_cast<OpenRange*>(std::malloc(sizeof(OpenRange)));
  if (range != nullptr) *range = {strdup(name != nullptr ? name : "range"), readClock(), reader.ranges};
  return range;
}

EXPORTED void heddleEndRange(void* started) {
  auto* range = static_cast<OpenRange*>(started);
  if (range == nullptr) return;
  if (const auto sink = rangeSink.load(); sink != nullptr && range->name != nullptr)
    sink(range->name, Time(range->start), Time(readClock()));
  std::free(range->name);
  std::free(range);
}

EXPORTED void heddlePushRange(const char* name) {
  if (void* range = heddleStartRange(name)) reader.ranges = static_cast<OpenRange*>(range);
}

EXPORTED void heddlePopRange() {
  OpenRange* range = reader.ranges;
  if (range != nullptr) reader.ranges = range->outer;
  heddleEndRange(range);
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
EXPORTED int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (reader.bypasses > 0 || clock < 0 || clock > CLOCK_TAI || clock == CLOCK_THREAD_CPUTIME_ID)
    return NEXT(clock_gettime)(clock, time);
  const int64_t now = readClock(clock);
  *time = {now / kBillion, now % kBillion};
  return 0;
}

EXPORTED int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

EXPORTED int gettimeofday(timeval* time, void* zone) noexcept {
  timespec now = {};
  const int result = NEXT(gettimeofday)(time, zone);
  if (result == 0 && clock_gettime(CLOCK_REALTIME, &now) == 0) *time = {now.tv_sec, now.tv_nsec / 1000};
  return result;
}

EXPORTED time_t time(time_t* seconds) noexcept {
  timespec now = {};
  clock_gettime(CLOCK_REALTIME, &now);
  return seconds != nullptr ? *seconds = now.tv_sec : now.tv_sec;
}

EXPORTED clock_t clock() noexcept {
  timespec now = {};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (now.tv_sec * kBillion + now.tv_nsec) / (kBillion / CLOCKS_PER_SEC);
}

EXPORTED unsigned sleep(unsigned seconds) {
  return sleepFor([&] { return NEXT(sleep)(seconds); });
}

EXPORTED int usleep(useconds_t microseconds) {
  return sleepFor([&] { return NEXT(usleep)(microseconds); });
}

EXPORTED int nanosleep(const timespec* length, timespec* left) {
  return sleepFor([&] { return NEXT(nanosleep)(length, left); });
}

EXPORTED int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  const timespec moved = (flags & TIMER_ABSTIME) != 0 ? bySystem(*time) : *time;
  return sleepFor([&] { return NEXT(clock_nanosleep)(clock, flags, &moved, left); });
}

EXPORTED int timerfd_settime(int timer, int flags, const itimerspec* wanted, itimerspec* before) noexcept {
  itimerspec moved = *wanted;
  if ((flags & TFD_TIMER_ABSTIME) != 0) moved.it_value = bySystem(moved.it_value);
  return NEXT(timerfd_settime)(timer, flags, &moved, before);
}

#define WITH_DEADLINE(name, parameters, ...)                                                           \
  EXPORTED int name parameters {                                                                       \
    return waitUntil(deadline, [&](const timespec* moved) { return NEXT(name)(__VA_ARGS__, moved); }); \
  }

using Deadline = const timespec*;
WITH_DEADLINE(pthread_cond_timedwait, (pthread_cond_t * change, pthread_mutex_t* mutex, Deadline deadline), change,
              mutex)
WITH_DEADLINE(pthread_cond_clockwait,
              (pthread_cond_t * change, pthread_mutex_t* mutex, clockid_t clock, Deadline deadline), change, mutex,
              clock)
WITH_DEADLINE(pthread_mutex_timedlock, (pthread_mutex_t * mutex, Deadline deadline) noexcept, mutex)
WITH_DEADLINE(pthread_mutex_clocklock, (pthread_mutex_t * mutex, clockid_t clock, Deadline deadline) noexcept, mutex,
              clock)
WITH_DEADLINE(pthread_rwlock_timedrdlock, (pthread_rwlock_t * lock, Deadline deadline) noexcept, lock)
WITH_DEADLINE(pthread_rwlock_timedwrlock, (pthread_rwlock_t * lock, Deadline deadline) noexcept, lock)
WITH_DEADLINE(pthread_rwlock_clockrdlock, (pthread_rwlock_t * lock, clockid_t clock, Deadline deadline) noexcept, lock,
              clock)
WITH_DEADLINE(pthread_rwlock_clockwrlock, (pthread_rwlock_t * lock, clockid_t clock, Deadline deadline) noexcept, lock,
              clock)
WITH_DEADLINE(pthread_timedjoin_np, (pthread_t thread, void** result, Deadline deadline), thread, result)
WITH_DEADLINE(sem_timedwait, (sem_t * semaphore, Deadline deadline), semaphore)
WITH_DEADLINE(sem_clockwait, (sem_t * semaphore, clockid_t clock, Deadline deadline), semaphore, clock)

/// C++'s futures and semaphores give their deadlines to the kernel themselves.
EXPORTED long syscall(long number, ...) noexcept {
  va_list list;
  va_start(list, number);
  std::array<long, 6> words = {};
  for (long& word : words) word = va_arg(list, long);
  va_end(list);
  const auto call = [&](Deadline fourth) {
    return NEXT(syscall)(number, words[0], words[1], words[2], fourth, words[4], words[5]);
  };
  const auto* fourth = reinterpret_cast<Deadline>(words[3]);
  const bool hasDeadline = number == SYS_futex && (static_cast<int>(words[1]) & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
  return hasDeadline ? waitUntil(fourth, call) : call(fourth);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace heddle::os
