#include "tools/check/checker.h"

#include <cstdlib>

#include "os/this_process.h"
#include "tools/check/calls/calls.h"
#include "tools/check/calls/pageable.h"
#include "tools/check/calls/transfers.h"
#include "tools/check/frameworks/kernels.h"
#include "tools/check/frameworks/operators.h"
#include "tools/check/launch_check.h"

namespace heddle::check {
namespace {

using device::DeviceAddress;
using findings::Problem;

/// To the checker, a host function is the host itself, which then knows that all before it is done.
class CallbackCheck final : public device::WorkObserver {
 public:
  CallbackCheck(Process& process, Pageable& pageable, StreamClock clock)
      : process_(process), pageable_(pageable), clock_(std::move(clock)) {}

  void onStart() override {
    process_.order.tellHost(clock_);
    process_.races.forgetFinished();
    pageable_.forgetFinished();
  }

 private:
  Process& process_;
  Pageable& pageable_;
  StreamClock clock_;
};

class Checker final : public device::Observer {
 public:
  explicit Checker(findings::ResultsFile file)
      : process_(std::move(file), std::getenv(findings::kDebugVariable) != nullptr) {
    os::keepExitStatus(&exitStatus_);
  }

  Needs needs() const override {
    const uint32_t wraps = process_.mostBytes > UINT32_MAX ? abi::kProbeWraps : 0;
    return {.probes = abi::kProbeAccesses | abi::kProbeBarriers | abi::kProbeChecks | wraps,
            .literalImage = true,
            .isolation = true};
  }

  void onCallStart(const device::ApiCall& call) override { calls_.start(call); }
  void onCallEnd(const device::ApiCall& /*call*/, int result, const char* errorName,
                 std::string_view explanation) override {
    calls_.end(result, errorName, explanation);
  }
  void onErrorDiscarded() override { calls_.discardError(); }
  void onFreeRequest(DeviceAddress address) override { calls_.requestFree(address); }
  void onCopyRequest(const device::CopyRequest& request) override {
    calls_.requestCopy(request);
    pageable_.checkLengths(request);
  }
  void onPageableKept(const void* start, uint64_t bytes, device::Stream* stream) override {
    pageable_.watch(start, bytes, stream != nullptr ? place(*stream) : nullptr);
  }
  void onLaunchRequest(const device::Function& function, const device::LaunchShape& shape) override {
    calls_.requestLaunch(function, shape);
  }

  void onAllocate(const device::Allocation& allocation) override { addBuffer(allocation, !allocation.isInternal); }
  void onInherit(const device::Allocation& allocation) override { addBuffer(allocation, false); }
  void onLend(const device::Allocation& allocation) override { addBuffer(allocation, true); }
  void onLendInOrder(DeviceAddress start, device::Stream& stream) override {
    const BufferPointer buffer = process_.buffers.holding(start.value());
    if (buffer == nullptr || buffer->isForHost()) return;
    const std::shared_ptr<Work> work = place(stream);
    work->isAllocation = true;
    process_.races.add(buffer, {work, Usage::Write, {{0, buffer->bytes()}}});
  }
  void onFree(const device::Allocation& allocation) override { retire(allocation.address); }

  void onReturn(DeviceAddress start, device::Stream* stream) override {
    const BufferPointer buffer = process_.buffers.holding(start.value());
    if (buffer == nullptr) return;
    // Work that is not ordered before the free may find the memory given to another.
    if (stream != nullptr) process_.races.add(buffer, {place(*stream), Usage::Write, {{0, buffer->bytes()}}});
    calls_.noteFreed(buffer);
    if (stream == nullptr) return retire(start);
    {
      const std::lock_guard lock(buffer->mutex);
      buffer->mayLeak = false;
    }
    // The pool may have lent the block again by then.
    stream->call([this, start, buffer] {
      if (process_.buffers.holding(start.value()) == buffer) retire(start);
    });
  }

  void onPoolBypassed() override { standsForPool_ = true; }

  void onHostUse(const char* name, const device::UsedRange& range) override {
    const BufferPointer buffer = process_.buffers.holding(range.address.value());
    if (buffer == nullptr) return;
    const Interval interval = intervalIn(*buffer, range.address.value(), range.bytes);
    findings::Event event = hostEvent(*buffer, range.address, range.writes, findings::HostCall::capture(name));
    event.bytes = range.bytes;
    if (buffer->isFreed || interval.end - interval.begin < range.bytes) {
      process_.log.add({.problem = buffer->isFreed ? Problem::UseAfterFree : Problem::OutOfBounds,
                        .events = {event},
                        .object = buffer->described()});
    }
    process_.races.onHostUse(buffer, interval, event);
    if (range.writes) onUnseenWrite(range.address, range.bytes);
  }

  void onUnseenWrite(DeviceAddress address, uint64_t bytes) override {
    const BufferPointer buffer = process_.buffers.holding(address.value());
    if (buffer == nullptr) return;
    const std::lock_guard lock(buffer->mutex);
    buffer->written.mark(intervalIn(*buffer, address.value(), bytes));
  }

  bool onHostFault(DeviceAddress address, const os::Fault& fault) override {
    if (Buffers::located(address.value()) != address.value() && onDeviceAddress(address, fault)) return true;
    process_.log.noteFault(fault);
    return false;
  }

  std::unique_ptr<device::LaunchObserver> onLaunch(device::Queue& queue,
                                                   const device::ObservedLaunch& launch) override {
    const std::shared_ptr<Work> work =
        launch.descent != nullptr ? std::static_pointer_cast<Work>(launch.descent) : place(queue);
    work->event.actor = findings::Actor::Kernel;
    findings::Launch& described =
        work->event.launch.emplace(describeLaunch(launch.function, launch.shape, std::exchange(work->event.call, {})));
    described.inParent = std::exchange(work->event.place, {});
    nameArguments(described, launch);

    if (described.literal) process_.hasLiteralKernel = true;
    const abi::Extent block = launch.shape.block, grid = launch.shape.grid;
    const uint32_t threads = block.x * block.y * block.z;
    // One small block is a chore that is not meant to be fast.
    if (threads % abi::kWarpSize != 0 && (threads > abi::kWarpSize || uint64_t{grid.x} * grid.y * grid.z > 1)) {
      process_.log.add({.problem = Problem::PartialWarp, .launch = described});
    }
    return std::make_unique<LaunchCheck>(process_, launch, work);
  }
  std::unique_ptr<device::WorkObserver> onCopy(device::Queue& queue, const device::Copy& copy) override {
    const std::shared_ptr<Work> work = place(queue);
    if (work->event.call.api.find("GraphLaunch") != std::string::npos) pageable_.checkNode(*work, copy);
    return checkCopy(process_, work, copy);
  }
  std::unique_ptr<device::WorkObserver> onFill(device::Queue& queue, const device::Fill& fill) override {
    return checkFill(process_, place(queue), fill);
  }
  std::unique_ptr<device::WorkObserver> onRoutine(device::Queue& queue, const char* name,
                                                  std::span<const device::UsedRange> ranges) override {
    const std::shared_ptr<Work> work = place(queue);
    work->event.call.api = name;
    return checkRoutine(process_, work, ranges);
  }
  std::unique_ptr<device::WorkObserver> onOperator(device::Queue& queue, const device::Operator& described) override {
    return checkOperator(process_, *place(queue), described);
  }

  std::unique_ptr<device::WorkObserver> onCallback(device::Queue& queue) override {
    if (queue.stream() == nullptr) return nullptr;
    return std::make_unique<CallbackCheck>(process_, pageable_, process_.order.record(*queue.stream()));
  }

  void onStreamCreate(device::Stream& stream) override { process_.order.add(stream); }
  std::shared_ptr<void> onRecord(device::Stream& stream) override {
    return std::make_shared<StreamClock>(process_.order.record(stream));
  }
  void onStreamWait(device::Stream& stream, const std::shared_ptr<void>& mark) override {
    if (mark != nullptr) process_.order.wait(stream, *static_cast<const StreamClock*>(mark.get()));
  }
  void onOpaqueWait(device::Stream& stream) override { process_.order.waitOpaquely(stream); }
  void onGraphStart(device::Stream& stream) override { process_.order.startGraph(stream); }
  void onGraphNode(device::Stream& stream, size_t node, std::span<const size_t> after) override {
    process_.order.enterNode(stream, node, after);
  }
  void onGraphEnd(device::Stream& stream) override { process_.order.endGraph(stream); }

  void onEventDone(const std::shared_ptr<void>& mark) override {
    if (mark != nullptr) process_.order.tellHost(*static_cast<const StreamClock*>(mark.get()));
    forgetFinished();
  }
  void onStreamDone(device::Stream& stream) override {
    process_.order.tellHost(process_.order.endOf(stream));
    forgetFinished();
  }
  void onDeviceDone(device::Device& device) override {
    if (standsForPool_ && Calls::isFreeing()) return;
    process_.order.tellHost(device);
    forgetFinished();
  }

  void onExit() override {
    process_.log.noteExit();
    if (exitStatus_ == 0) calls_.succeed();
    // After a fault no free can succeed.
    if (process_.hasStickyError || standsForPool_) return;
    for (const BufferPointer& buffer : process_.buffers.all()) {
      if (buffer->mayLeak && !buffer->isFreed)
        process_.log.add({.problem = Problem::Leak, .object = buffer->described()});
    }
  }

 private:
  void forgetFinished() {
    process_.races.forgetFinished();
    pageable_.forgetFinished();
  }

  /// The host has faulted there. Gives whether it may try again.
  bool onDeviceAddress(DeviceAddress address, const os::Fault& fault) {
    const BufferPointer buffer = process_.buffers.nearest(address.value());
    if (buffer == nullptr) return false;
    const findings::Event event = hostEvent(*buffer, address, fault.isWrite(), findings::HostCall::captureFault(fault));
    if (buffer->hasHostView() && !buffer->isFreed && process_.races.onHostFault(buffer, event, fault)) return true;
    const Problem problem = !buffer->hasHostView() ? Problem::DevicePointer
                            : buffer->isFreed      ? Problem::UseAfterFree
                                                   : Problem::OutOfBounds;
    process_.log.add({.problem = problem, .events = {event}, .object = buffer->described()});
    return false;
  }

  void addBuffer(const device::Allocation& allocation, bool isProgramsOwn) {
    using enum device::MemoryKind;
    if (isProgramsOwn && allocation.bytes > process_.mostBytes) process_.mostBytes = allocation.bytes;
    // The host's writes to memory that it can reach are not seen.
    const auto buffer = std::make_shared<Buffer>(allocation, !isProgramsOwn || allocation.kind != Device);
    buffer->isProgramsOwn = isProgramsOwn;
    buffer->mayLeak = isProgramsOwn && allocation.kind <= Pinned;
    process_.buffers.add(buffer);
    if (isProgramsOwn) calls_.noteAllocated(buffer);
  }

  void retire(DeviceAddress start) {
    const BufferPointer buffer = process_.buffers.markFreed(start.value());
    if (buffer == nullptr) return;
    process_.races.forget(buffer);
    if (buffer->described().freed.empty()) calls_.noteFreed(buffer);
  }

  std::shared_ptr<Work> place(device::Queue& queue) {
    auto work = std::make_shared<Work>();
    work->event = {.actor = findings::Actor::Copy, .call = calls_.place()};
    work->device = &queue.device();
    process_.order.place(queue.stream(), *work);
    return work;
  }

  static findings::Event hostEvent(const Buffer& buffer, DeviceAddress address, bool writes, findings::HostCall place) {
    return {.actor = findings::Actor::Host,
            .action = writes ? findings::Action::Write : findings::Action::Read,
            .call = std::move(place),
            .address = address.value(),
            .offset = static_cast<int64_t>(address - buffer.allocation.address)};
  }

  Process process_;
  Calls calls_{process_};
  Pageable pageable_{process_, calls_};
  int exitStatus_ = 0;
  std::atomic<bool> standsForPool_ = false;
};

}  // namespace

Result<std::unique_ptr<device::Observer>> createChecker() {
  Result<findings::ResultsFile> file = findings::ResultsFile::create("check");
  HEDDLE_TRY(file);
  return std::unique_ptr<device::Observer>(std::make_unique<Checker>(std::move(*file)));
}

}  // namespace heddle::check
