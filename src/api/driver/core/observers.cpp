#include "api/driver/core/observers.h"

#include <cstdlib>

#include "api/driver/core/host_thread.h"
#include "os/this_process.h"
#include "tools/check/checker.h"
#include "tools/findings/clock.h"
#include "tools/findings/results.h"
#include "tools/profile/profiler.h"
#include "tools/trace/recorder.h"

namespace heddle::driver {
namespace {

struct Tool {
  std::string_view name;
  Result<std::unique_ptr<device::Observer>> (*create)();
};

const std::initializer_list<Tool> kTools = {
    {"", profile::createClock},
    {"check", check::createChecker},
    {"profile", profile::createProfiler},
    {"trace", trace::makeRecorder},
};

struct OpenCall {
  device::ApiCall call;
  unsigned depth;
  bool driverFailed;
};

thread_local constinit OpenCall openCall = {};
constinit int32_t watchedProcess = 0;

/// This runs after the program's static destructors, which may still free memory.
[[gnu::destructor]] void endWatching() {
  if (device::observer() != nullptr && os::processId() == watchedProcess) device::observer()->onExit();
}

}  // namespace

Status watch(std::string_view tool) {
  endWatching();
  device::installObserver(nullptr);
  const std::string clock = os::variable(findings::kClockVariable);
  if (!clock.empty() && clock != "cpu" && clock != "gpu")
    return invalidValue("HEDDLE_CLOCK is '" + clock + "', but must be cpu or gpu");
  if (tool.empty() && clock != "gpu") return {};
  for (const Tool& row : kTools) {
    if (row.name != tool) continue;
    Result<std::unique_ptr<device::Observer>> made = row.create();
    if (!made) return failure(CUDA_ERROR_OPERATING_SYSTEM, made.error().message);
    watchedProcess = os::processId();
    device::installObserver(std::move(*made));
    return {};
  }
  return invalidValue("there is no tool called '" + std::string(tool) + "'");
}

Status watchAsEnvironmentSays() {
  static const Status* const outcome = [] {
    const char* tool = std::getenv(findings::kToolVariable);
    if (tool != nullptr && findings::isWatchedBy(tool)) return new Status(watch(tool));
    return new Status(device::observer() == nullptr ? watch("") : Status());
  }();
  return *outcome;
}

void beginObservedCall(const char* name, const void* caller) {
  if (openCall.depth++ != 0) return;
  openCall.call = {name, caller};
  openCall.driverFailed = false;
  if (device::observer() != nullptr) device::observer()->onCallStart(openCall.call);
}

void endObservedCall(int result, const char* errorName) {
  if (--openCall.depth != 0 || device::observer() == nullptr) return;
  const bool isExplained = result != 0 && openCall.driverFailed;
  device::observer()->onCallEnd(openCall.call, result, errorName,
                                isExplained ? HostThread::current().lastError : std::string_view());
}

void noteDriverFailure() { openCall.driverFailed = true; }

}  // namespace heddle::driver
