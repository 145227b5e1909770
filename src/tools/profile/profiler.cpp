#include "tools/profile/profiler.h"

#include "device/device.h"
#include "device/settings.h"
#include "tools/profile/launch_profiler.h"
#include "tools/profile/session.h"

namespace heddle::profile {
namespace {

using findings::Span;
using findings::Work;

/// What kernels and conditional nodes queue goes in one row for each device.
Timeline::StreamName nameOf(device::Queue& queue) {
  const device::Stream* stream = queue.stream();
  const device::StreamKind kind = stream != nullptr ? stream->kind() : device::StreamKind::NonBlocking;
  return {static_cast<uint32_t>(queue.device().ordinal()), stream, kind == device::StreamKind::Legacy,
          kind == device::StreamKind::Blocking};
}

uint64_t bytesIn(const device::Box& box) { return box.rowBytes * box.height * box.depth; }

Span spanOf(const device::Device& device, const device::Copy& copy) {
  const device::Timing& timing = device.model().timing;
  const std::optional<device::Allocation> from = device.memory().findLocated(copy.from.start);
  const std::optional<device::Allocation> to = device.memory().findLocated(copy.to.start);
  const auto isHost = [](const std::optional<device::Allocation>& place) {
    return !place || place->kind == device::MemoryKind::Pinned || place->kind == device::MemoryKind::Registered;
  };
  Span span = {.work = isHost(to)     ? Work::ToHost
                       : isHost(from) ? Work::ToDevice
                                      : Work::OnDevice,
               .subject = bytesIn(copy.box),
               .isPageable = !from || !to};
  double rate = span.isPageable ? timing.pageableToDevice : timing.pinnedToDevice;
  if (span.work == Work::ToHost) rate = span.isPageable ? timing.pageableToHost : timing.pinnedToHost;
  if (span.work == Work::OnDevice && from->ordinal == to->ordinal) rate = timing.dramBytesPerMicrosecond / 2;
  span.time = timing.launchMicroseconds + span.subject / rate;
  return span;
}

class Profiler final : public device::Observer {
 public:
  Profiler(findings::ResultsFile file, const device::Model& model)
      : timing_(model.timing), session_(std::move(file), model) {}

  Needs needs() const override { return {.probes = abi::kProbeAccesses | abi::kProbeFlow}; }

  std::unique_ptr<device::LaunchObserver> onLaunch(device::Queue& queue,
                                                   const device::ObservedLaunch& launch) override {
    const std::lock_guard lock(session_.mutex);
    return profileLaunch(session_, nameOf(queue), launch);
  }
  std::unique_ptr<device::WorkObserver> onCopy(device::Queue& queue, const device::Copy& copy) override {
    return add(queue, spanOf(queue.device(), copy));
  }
  std::unique_ptr<device::WorkObserver> onFill(device::Queue& queue, const device::Fill& fill) override {
    const uint64_t bytes = bytesIn(fill.box);
    return add(queue, {.work = Work::Fill,
                       .time = timing_.launchMicroseconds + bytes / timing_.dramBytesPerMicrosecond,
                       .subject = bytes});
  }
  std::unique_ptr<device::WorkObserver> onRoutine(device::Queue& queue, const char* name,
                                                  std::span<const device::UsedRange> /*ranges*/) override {
    return add(queue, {.work = Work::Routine, .routine = name != nullptr ? name : "library routine"});
  }

  std::unique_ptr<device::WorkObserver> onOperator(device::Queue& queue, const device::Operator& described) override {
    Span span = {
        .work = Work::Routine, .routine = described.name, .isOperator = true, .arithmetic = described.arithmetic};
    for (const device::Operand& operand : described.operands) {
      span.subject += operand.distinctBytes() * (operand.reads && operand.writes ? 2 : 1);
    }
    return add(queue, std::move(span));
  }

  std::shared_ptr<void> onRecord(device::Stream& stream) override {
    const std::lock_guard lock(session_.mutex);
    return session_.timeline().record(nameOf(stream));
  }
  void onStreamWait(device::Stream& stream, const std::shared_ptr<void>& mark) override {
    const std::lock_guard lock(session_.mutex);
    if (mark != nullptr) session_.timeline().makeWait(nameOf(stream), std::static_pointer_cast<double>(mark));
  }
  void onEventDone(const std::shared_ptr<void>& mark) override {
    const std::lock_guard lock(session_.mutex);
    if (mark != nullptr) session_.timeline().hostWaits(std::static_pointer_cast<double>(mark));
  }
  void onStreamDone(device::Stream& stream) override { onEventDone(onRecord(stream)); }
  void onDeviceDone(device::Device& device) override {
    const std::lock_guard lock(session_.mutex);
    session_.timeline().hostWaitsFor(device.ordinal());
  }

  void onExit() override {
    const std::lock_guard lock(session_.mutex);
    session_.timeline().finish();
    session_.flush();
  }

 private:
  /// Work whose time is known before it runs needs no watching.
  std::unique_ptr<device::WorkObserver> add(device::Queue& queue, Span span) {
    const std::lock_guard lock(session_.mutex);
    session_.timeline().queue(nameOf(queue), std::move(span))->isKnown = true;
    session_.timeline().advance();
    return nullptr;
  }

  const device::Timing& timing_;
  Session session_;
};

}  // namespace

Result<std::unique_ptr<device::Observer>> createProfiler() {
  const Result<device::Settings> settings = device::Settings::fromEnvironment();
  HEDDLE_TRY(settings);
  Result<findings::ResultsFile> file = findings::ResultsFile::create("profile");
  HEDDLE_TRY(file);
  return std::unique_ptr<device::Observer>(std::make_unique<Profiler>(std::move(*file), *settings->model));
}

}  // namespace heddle::profile
