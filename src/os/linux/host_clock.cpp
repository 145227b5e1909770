#include "os/host_clock.h"

#include <dlfcn.h>
#include <sys/resource.h>

#include <ctime>

namespace heddle::os {

const HostClock* hostClock() {
  static const auto* const clock = static_cast<const HostClock*>(dlsym(RTLD_DEFAULT, "heddleHostClock"));
  return clock;
}

ThreadUse threadUse() {
  timespec time = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  rusage use = {};
  getrusage(RUSAGE_THREAD, &use);
  return {std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec), use.ru_nvcsw};
}

}  // namespace heddle::os
