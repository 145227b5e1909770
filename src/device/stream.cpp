#include "device/stream.h"

#include <chrono>
#include <mutex>

#include "device/codes.h"
#include "device/device.h"
#include "device/launch.h"
#include "device/module.h"
#include "device/scheduler.h"
#include "device/transfer_task.h"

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

Status Queue::launch(Function& function, const LaunchShape& shape, const Arguments& arguments) {
  HEDDLE_TRY(function.check(shape));
  const Result<CompiledKernel*> compiled = function.compiledFor(shape);
  if (!compiled) return compiled.error();
  auto task = std::make_unique<LaunchTask>(device_, function, **compiled, shape);
  HEDDLE_TRY(task->prepare(arguments));
  submit(task.release());
  return finishLaunch();
}

void Queue::copy(Copy copy) { submit(makeTask(device_, std::move(copy))); }

void Queue::fill(const Fill& fill) { submit(makeTask(device_, fill)); }

void Queue::call(std::function<void()> function) {
  submit(new FunctionTask(Task::Kind::Compute, [&device = device_, function = std::move(function)] {
    if (!device.hasFailed()) function();
  }));
}

void Queue::callBack(std::function<void(const Status&)> function) {
  submit(new FunctionTask(Task::Kind::Blocking, [&device = device_, function = std::move(function)] {
    // NVIDIA's driver runs one at a time, and programs rely on it.
    static constinit std::mutex turn;
    const std::lock_guard lock(turn);
    function(device.report());
  }));
}

void Queue::waitUntil(std::function<bool()> condition) {
  submit(new FunctionTask(Task::Kind::Blocking, [&device = device_, condition = std::move(condition)] {
    const auto start = Clock::now();
    while (!device.hasFailed() && !condition()) backOff(Clock::now() - start);
  }));
}

void Queue::expand(std::function<Status(Queue&)> function) { submit(new ExpandTask(device_, std::move(function))); }

struct Event::Record {
  Point point;
  Clock::time_point time;  // Once the point is reached.
};

void Stream::submit(Task* task) { schedulerOf(*this).submit(*this, task); }

Status Stream::finishLaunch() { return device().platform().settings().launchesBlock ? synchronize() : Status(); }

void Stream::record(Event& event) {
  auto record = std::make_shared<Event::Record>();
  record->point = {shared_from_this(), schedulerOf(*this).submit(*this, new RecordTask({record, &record->time}))};
  const std::lock_guard lock(event.mutex_);
  event.latest_ = std::move(record);
}

void Stream::wait(const Event& event) {
  const auto record = event.latest();
  if (record != nullptr && !record->point.isReached()) submit(new WaitTask(record->point));
}

Status Stream::synchronize() {
  Device& owner = device();
  schedulerOf(*this).wait(*this);
  return owner.report();
}

Result<bool> Stream::query() { return queryPoint(schedulerOf(*this).endOf(*this)); }

std::shared_ptr<Event::Record> Event::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

Status Event::synchronize() const {
  const auto record = latest();
  if (record == nullptr) return {};
  schedulerOf(*record->point.stream).wait(record->point);
  return record->point.stream->device().report();
}

Result<bool> Event::query() const {
  const auto record = latest();
  return record == nullptr ? true : queryPoint(record->point);
}

Result<float> Event::millisecondsBetween(const Event& start, const Event& end) {
  const auto first = start.latest(), last = end.latest();
  if (first == nullptr || last == nullptr) return failure(Code::InvalidHandle, "an event has not been recorded");
  if (!first->point.isReached() || !last->point.isReached())
    return failure(Code::NotReady, "an event has not been reached yet");
  return std::chrono::duration<float, std::milli>(last->time - first->time).count();
}

}  // namespace heddle::device
