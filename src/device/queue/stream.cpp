#include "device/queue/stream.h"

#include <chrono>
#include <mutex>

#include "abi/result.h"
#include "device/code/module.h"
#include "device/device.h"
#include "device/execute/launch.h"
#include "device/observe/timing.h"
#include "device/queue/scheduler.h"
#include "device/queue/transfer_task.h"
#include "device/units/print.h"

namespace heddle::device {
namespace {

Scheduler& schedulerOf(const Queue& queue) { return queue.device().platform().scheduler(); }

class FunctionTask final : public Task {
 public:
  FunctionTask(Kind kind, std::function<void()> function) : Task(kind), function_(std::move(function)) {}
  void run(Seat& /*seat*/) override { function_(); }

 private:
  std::function<void()> function_;
};

Task* unlessFailed(Device& device, Task::Kind kind, std::function<void()> function) {
  return new FunctionTask(kind, [&device, function = std::move(function)] {
    if (!device.hasFailed()) function();
  });
}

class ExpandTask final : public Task {
 public:
  ExpandTask(Device& device, std::function<Status(Queue&)> function)
      : Task(Kind::Compute), device_(device), function_(std::move(function)) {}

  void run(Seat& /*seat*/) override {
    if (device_.hasFailed()) return;
    ListQueue queue(device_, sequel_);
    if (const Status status = function_(queue); !status) device_.fail(status.error());
  }

 private:
  Device& device_;
  std::function<Status(Queue&)> function_;
};

/// Runs a task between the two calls of its observer.
class WatchedTask final : public Task {
 public:
  WatchedTask(Task* task, std::shared_ptr<WorkObserver> watcher)
      : Task(Kind::Compute), task_(task), watcher_(std::move(watcher)) {}

  void run(Seat& /*seat*/) override {
    watcher_->onStart();
    sequel_.pushBack(task_);
    sequel_.pushBack(new FunctionTask(Kind::Compute, [watcher = std::move(watcher_)] { watcher->onEnd(); }));
  }

 private:
  Task* task_;
  std::shared_ptr<WorkObserver> watcher_;
};

class RecordTask final : public Task {
 public:
  explicit RecordTask(std::shared_ptr<Clock::time_point> time) : Task(Kind::Marker), time_(std::move(time)) {}

  bool pass(Clock::time_point now) override {
    *time_ = now;
    return true;
  }

 private:
  std::shared_ptr<Clock::time_point> time_;
};

/// Whether `point` is reached, or the sticky error of its device.
Result<bool> queryPoint(const Point& point) {
  Device& device = point.stream->device();
  const bool isReached = point.isReached();
  if (isReached || device.hasFailed()) HEDDLE_TRY(device.report());
  // Programs ask in a loop, on a core that a worker may need.
  if (!isReached) sched_yield();
  return isReached;
}

}  // namespace

Status Queue::launch(Function& function, const LaunchShape& asked, const Arguments& arguments,
                     const std::shared_ptr<void>& descent) {
  HEDDLE_TRY(function.check(asked));
  const LaunchShape shape = function.completed(asked);
  if (function.facts().prints) device_.printBuffer().expectOutput();
  if (function.facts().allocates) device_.fixLimit(Limit::HeapBytes);
  auto task =
      std::make_unique<LaunchTask>(device_, function, function.versionFor(shape, observerNeeds().probes), shape);
  HEDDLE_TRY(task->prepare(arguments));
  std::unique_ptr<LaunchObserver> watcher;
  const abi::Kernel& code = *task->code().code;
  if (Observer* tool = observer())
    watcher = tool->onLaunch(*this, {function, shape, task->frame(), code, task->code().probes, descent});
  task->setObserver(watcher.get());
  submitWatched(task.release(), std::move(watcher), code.polls == 0);
  return finishLaunch();
}

void Queue::submitWatched(Task* task, std::unique_ptr<WorkObserver> watcher, bool endsAlone) {
  if (watcher == nullptr) [[likely]] {
    return submit(task);
  }
  Stream* waitedFor = observerNeeds().isolation ? stream() : nullptr;
  const bool isAlone = waitedFor != nullptr && schedulerOf(*this).isIdle();
  submit(new WatchedTask(task, std::move(watcher)));
  if (waitedFor == nullptr) return;
  isAlone&& endsAlone ? schedulerOf(*this).wait(*waitedFor) : schedulerOf(*this).waitWhileBusy(*waitedFor, isAlone);
}

void Queue::copy(Copy copy) {
  auto watcher = observer() != nullptr ? observer()->onCopy(*this, copy) : nullptr;
  submitWatched(makeTask(device_, std::move(copy)), std::move(watcher), true);
}

void Queue::fill(const Fill& fill) {
  submitWatched(makeTask(device_, fill), observer() != nullptr ? observer()->onFill(*this, fill) : nullptr, true);
}

void Queue::call(std::function<void()> function, const Operator& described) {
  Task* task = unlessFailed(device_, Task::Kind::Compute, std::move(function));
  submitWatched(task, observer() != nullptr ? observer()->onOperator(*this, described) : nullptr, true);
}

void Queue::callWaiting(std::function<void()> function, const char* name, std::span<const UsedRange> ranges) {
  Task* task = unlessFailed(device_, Task::Kind::Blocking, std::move(function));
  submitWatched(task, observer() != nullptr ? observer()->onRoutine(*this, name, ranges) : nullptr, false);
}

void Queue::call(std::function<void()> function, const char* name, std::span<const UsedRange> ranges) {
  Task* task = unlessFailed(device_, Task::Kind::Compute, std::move(function));
  submitWatched(task, observer() != nullptr ? observer()->onRoutine(*this, name, ranges) : nullptr, true);
}

void Queue::call(std::function<void()> function) {
  submit(unlessFailed(device_, Task::Kind::Compute, std::move(function)));
}

void Queue::callBack(std::function<void(const Status&)> function) {
  const std::shared_ptr<WorkObserver> watcher = observer() != nullptr ? observer()->onCallback(*this) : nullptr;
  submit(new FunctionTask(Task::Kind::Blocking, [&device = device_, function = std::move(function), watcher] {
    // NVIDIA's driver runs one at a time, and programs rely on it.
    static constinit std::mutex turn;
    const std::lock_guard lock(turn);
    if (watcher != nullptr) watcher->onStart();
    function(device.report());
    if (watcher != nullptr) watcher->onEnd();
  }));
}

void Queue::waitUntil(std::function<bool()> condition) {
  if (observer() != nullptr && stream() != nullptr) observer()->onOpaqueWait(*stream());
  submit(new FunctionTask(Task::Kind::Blocking, [&device = device_, condition = std::move(condition)] {
    const auto start = Clock::now();
    while (!device.hasFailed() && !condition()) backOff(Clock::now() - start);
  }));
}

void Queue::expand(std::function<Status(Queue&)> function) { submit(new ExpandTask(device_, std::move(function))); }

struct Event::Record {
  Point point;
  Clock::time_point time;  // Once the point is reached.
  std::shared_ptr<void> mark;
  const Observer* marker = observer();

  /// A mark means nothing to an observer that came later.
  std::shared_ptr<void> currentMark() const { return marker == observer() ? mark : nullptr; }
};

void Stream::submit(Task* task) { schedulerOf(*this).submit(*this, task); }

Status Stream::finishLaunch() { return device().platform().settings().launchesBlock ? synchronize() : Status(); }

void Stream::record(Event& event) {
  auto record = std::make_shared<Event::Record>();
  if (observer() != nullptr) record->mark = observer()->onRecord(*this);
  record->point = {shared_from_this(), schedulerOf(*this).submit(*this, new RecordTask({record, &record->time}))};
  const std::lock_guard lock(event.mutex_);
  event.latest_ = std::move(record);
}

void Stream::wait(const Event& event) {
  const auto record = event.latest();
  if (record != nullptr && observer() != nullptr) observer()->onStreamWait(*this, record->currentMark());
  if (record != nullptr && !record->point.isReached()) submit(new WaitTask(record->point));
}

Status Stream::synchronize() {
  Device& owner = device();
  schedulerOf(*this).wait(*this);
  if (observer() != nullptr) observer()->onStreamDone(*this);
  return owner.report();
}

Status Stream::drain() {
  schedulerOf(*this).wait(*this);
  return device().report();
}

Result<bool> Stream::query() {
  Result<bool> isDone = queryPoint(schedulerOf(*this).endOf(*this));
  if (observer() != nullptr && isDone && *isDone) observer()->onStreamDone(*this);
  return isDone;
}

std::shared_ptr<Event::Record> Event::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

Status Event::synchronize() const {
  const auto record = latest();
  if (record == nullptr) return {};
  schedulerOf(*record->point.stream).wait(record->point);
  if (observer() != nullptr) observer()->onEventDone(record->currentMark());
  return record->point.stream->device().report();
}

Result<bool> Event::query() const {
  const auto record = latest();
  if (record == nullptr) return true;
  Result<bool> isDone = queryPoint(record->point);
  if (observer() != nullptr && isDone && *isDone) observer()->onEventDone(record->currentMark());
  return isDone;
}

Result<float> Event::millisecondsBetween(const Event& start, const Event& end) {
  const auto first = start.latest(), last = end.latest();
  if (first == nullptr || last == nullptr) return failure(CUDA_ERROR_INVALID_HANDLE, "an event has not been recorded");
  if (!first->point.isReached() || !last->point.isReached())
    return failure(CUDA_ERROR_NOT_READY, "an event has not been reached yet");
  if (isOnGpuClock() && first->currentMark() != nullptr && last->currentMark() != nullptr) {
    if (const std::optional<double> time = timeObserver()->microsecondsBetween(first->mark, last->mark))
      return static_cast<float>(*time / 1000);
  }
  hintAtClock(first->point.stream->device().model());
  return std::chrono::duration<float, std::milli>(last->time - first->time).count();
}

}  // namespace heddle::device
