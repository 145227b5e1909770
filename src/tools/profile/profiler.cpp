#include "tools/profile/profiler.h"

#include <cstring>

#include "device/code/function.h"
#include "device/settings.h"
#include "os/this_process.h"
#include "tools/findings/clock.h"
#include "tools/profile/gpu_clock.h"
#include "tools/profile/roofline.h"

namespace heddle::profile {
namespace {

/// What kernels and conditional nodes queue goes in one row for each device.
Timeline::StreamName nameOf(device::Queue& queue) {
  const device::Stream* stream = queue.stream();
  const device::StreamKind kind = stream != nullptr ? stream->kind() : device::StreamKind::NonBlocking;
  return {static_cast<uint32_t>(queue.device().ordinal()), stream, kind == device::StreamKind::Legacy,
          kind == device::StreamKind::Blocking};
}

/// The allocations that a launch's arguments point into.
GpuClock::Uses usesOf(const device::Memory& memory, const device::ObservedLaunch& launch) {
  GpuClock::Uses uses;
  for (uint64_t at = 0, word = 0; at + sizeof word <= launch.function.facts().parameterBytes; at += sizeof word) {
    std::memcpy(&word, launch.frame.parameters + at, sizeof word);
    if (memory.arena().contains(device::DeviceAddress(word))) addUse(uses, memory.find(device::DeviceAddress(word)));
  }
  return uses;
}

thread_local constinit device::Arithmetic nextArithmetic = {};
thread_local constinit bool launchesGraph = false;

class Profiler final : public device::TimeObserver {
 public:
  Profiler(std::optional<findings::ResultsFile> file, const device::Model& model)
      : model_(model), session_(std::move(file), model) {
    if (os::variable(findings::kClockVariable) != "gpu") return;
    clock_.emplace(session_, model);
    static constinit std::atomic<HostTime*> latest = nullptr;
    latest = &clock_->host;
    if (os::hostClock() != nullptr)
      os::hostClock()->tellRanges(
          [](const char* name, auto start, auto end) { latest.load()->addRange(name, start, end); });
  }

  /// The clock needs work to be done within its call, so that the host's own time can be told from it, and a mapping of
  /// managed memory for the host alone.
  Needs needs() const override { return {.probes = abi::kProbeAccesses | abi::kProbeFlow, .isolation = keepsTime()}; }
  bool keepsTime() const override { return clock_.has_value(); }

  void onCallStart(const device::ApiCall& call) override {
    if (!clock_) return;
    clock_->host.startCall();
    launchesGraph = std::strstr(call.name, "GraphLaunch") != nullptr;
    if (launchesGraph) onTimeline([](Timeline& timeline) { timeline.hostQueues(); });
  }

  void onCallEnd(const device::ApiCall& call, int /*result*/, const char* /*errorName*/,
                 std::string_view /*explanation*/) override {
    if (clock_) clock_->host.endCall(call.name);
    launchesGraph = false;
  }

  void onAllocate(const device::Allocation& allocation) override { clock_ ? clock_->onAllocate(allocation) : void(); }
  void onFree(const device::Allocation& allocation) override { clock_ ? clock_->onFree(allocation) : void(); }

  std::unique_ptr<device::LaunchObserver> onLaunch(device::Queue& queue,
                                                   const device::ObservedLaunch& launch) override {
    std::unique_ptr<JobFinisher> finisher;
    if (clock_) finisher = clock_->finisher(queue.device().ordinal(), usesOf(queue.device().memory(), launch));
    std::unique_ptr<device::LaunchObserver> watcher;
    onTimeline([&](Timeline& timeline) {
      watcher = profileLaunch(session_, jobOf(timeline, queue, {}), launch, std::move(finisher));
    });
    return watcher;
  }

  std::unique_ptr<device::WorkObserver> onCopy(device::Queue& queue, const device::Copy& copy) override {
    GpuClock::Uses uses;
    for (const std::byte* end : {copy.from.start, copy.to.start})
      addUse(uses, queue.device().memory().findLocated(end));
    return add(queue, spanOf(queue.device(), copy), std::move(uses));
  }

  std::unique_ptr<device::WorkObserver> onFill(device::Queue& queue, const device::Fill& fill) override {
    GpuClock::Uses uses;
    addUse(uses, queue.device().memory().findLocated(fill.to.start));
    return add(queue, spanOf(model_, fill), std::move(uses));
  }

  void onArithmetic(device::Arithmetic arithmetic) override { nextArithmetic = arithmetic; }

  std::unique_ptr<device::WorkObserver> onRoutine(device::Queue& queue, const char* name,
                                                  std::span<const device::UsedRange> ranges) override {
    GpuClock::Uses uses;
    for (const device::UsedRange& range : ranges) addUse(uses, queue.device().memory().find(range.address));
    return add(queue, spanOf(model_, name, ranges, std::exchange(nextArithmetic, {})), std::move(uses));
  }

  std::unique_ptr<device::WorkObserver> onOperator(device::Queue& queue, const device::Operator& described) override {
    HostTime::forgetAbsence();
    GpuClock::Uses uses;
    for (const device::Operand& operand : described.operands)
      addUse(uses, queue.device().memory().find(operand.address));
    return add(queue, spanOf(model_, described), std::move(uses));
  }

  std::unique_ptr<device::WorkObserver> onCallback(device::Queue& /*queue*/) override {
    return GpuClock::watchCallback();
  }

  void onPrefetch(device::Stream& stream, device::DeviceAddress start, uint64_t bytes, bool isToHost) override {
    const std::optional<findings::Span> span = clock_ ? clock_->prefetch(start, bytes, isToHost) : std::nullopt;
    if (!span) return;
    onTimeline([&](Timeline& timeline) {
      const std::shared_ptr<Timeline::Job> job = jobOf(timeline, stream, *span);
      job->engine = isToHost ? Timeline::Engine::ToHost : Timeline::Engine::ToDevice;
      job->isKnown = true;
      timeline.advance();
    });
  }

  std::shared_ptr<void> onRecord(device::Stream& stream) override {
    Timeline::Mark mark;
    onTimeline([&](Timeline& timeline) { mark = timeline.record(nameOf(stream)); });
    return mark;
  }

  std::optional<double> microsecondsBetween(const std::shared_ptr<void>& start,
                                            const std::shared_ptr<void>& end) override {
    const std::lock_guard lock(session_.mutex);
    const std::optional<double> from = *markOf(start), to = *markOf(end);
    return from && to ? std::optional(*to - *from) : std::nullopt;
  }

  void onStreamWait(device::Stream& stream, const std::shared_ptr<void>& mark) override {
    if (mark != nullptr) onTimeline([&](Timeline& timeline) { timeline.makeWait(nameOf(stream), markOf(mark)); });
  }

  void onEventDone(const std::shared_ptr<void>& mark) override {
    if (mark != nullptr) onTimeline([&](Timeline& timeline) { timeline.hostWaits(markOf(mark)); });
  }

  void onStreamDone(device::Stream& stream) override {
    onTimeline([&](Timeline& timeline) { timeline.hostWaitsFor(nameOf(stream)); });
  }

  void onDeviceDone(device::Device& device) override {
    onTimeline([&](Timeline& timeline) { timeline.hostWaitsFor(device.ordinal()); });
  }

  void onExit() override {
    const std::lock_guard lock(session_.mutex);
    session_.timeline().finish();
    session_.flush();
  }

 private:
  static Timeline::Mark markOf(const std::shared_ptr<void>& mark) {
    return std::static_pointer_cast<std::optional<double>>(mark);
  }

  void onTimeline(const std::function<void(Timeline&)>& change) {
    if (clock_) clock_->host.arrive();
    const std::lock_guard lock(session_.mutex);
    change(session_.timeline());
  }

  static std::shared_ptr<Timeline::Job> jobOf(Timeline& timeline, device::Queue& queue, findings::Span span) {
    std::shared_ptr<Timeline::Job> job = timeline.queue(nameOf(queue), std::move(span));
    job->isInGraph = launchesGraph;
    return job;
  }

  /// Without the clock, work whose time is known before it runs needs no watching.
  std::unique_ptr<device::WorkObserver> add(device::Queue& queue, findings::Span span, GpuClock::Uses uses) {
    std::shared_ptr<Timeline::Job> job;
    onTimeline([&](Timeline& timeline) {
      job = jobOf(timeline, queue, std::move(span));
      job->isKnown = !clock_;
      timeline.advance();
    });
    return clock_ ? clock_->watch(std::move(job), queue.device().ordinal(), std::move(uses)) : nullptr;
  }

  const device::Model& model_;
  Session session_;
  std::optional<GpuClock> clock_;
};

}  // namespace

Result<std::unique_ptr<device::Observer>> createProfiler() {
  HEDDLE_LET(settings, device::Settings::fromEnvironment());
  HEDDLE_LET(file, findings::ResultsFile::create("profile"));
  return std::unique_ptr<device::Observer>(std::make_unique<Profiler>(std::move(file), *settings.model));
}

Result<std::unique_ptr<device::Observer>> createClock() {
  HEDDLE_LET(settings, device::Settings::fromEnvironment());
  return std::unique_ptr<device::Observer>(std::make_unique<Profiler>(std::nullopt, *settings.model));
}

}  // namespace heddle::profile
