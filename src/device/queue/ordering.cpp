// The scheduler's queues: what may run after what.
#include <algorithm>
#include <utility>

#include "device/device.h"
#include "device/queue/scheduler.h"

namespace heddle::device {
namespace {

/// A stream holds at most two batches. A GPU holds about 1,000 launches, so no program can rely on more.
constexpr uint32_t kBatchTasks = 4096;

}  // namespace

bool Scheduler::Goal::needs(const Stream& other) const {
  return (stream == nullptr || stream == &other) && (device == nullptr || device == &other.device()) &&
         !other.hasPassed(serial);
}

bool Scheduler::isReached(const Goal& goal) const {
  return std::ranges::none_of(active_, [&](const auto& stream) { return goal.needs(*stream); });
}

uint64_t Scheduler::submit(Stream& stream, Task* task) {
  Lock lock(*this);
  if (pausedAt_ != Clock::time_point()) pausedFor_ += Clock::now() - std::exchange(pausedAt_, {});
  orderAfterOthers(stream);
  append(stream, task);
  const uint64_t serial = serial_;
  if (task->kind_ == Task::Kind::Compute && ++stream.batchTasks_ == kBatchTasks) {
    stream.batchTasks_ = 0;
    waitFor(lock, {.stream = &stream, .serial = std::exchange(stream.lastBatchEnd_, serial)});
  }
  return serial;
}

Point Scheduler::endOf(Stream& stream) {
  const Lock lock(*this);
  if (stream.kind_ == StreamKind::Legacy) orderAfterOthers(stream);
  return {stream.shared_from_this(), stream.newest_};
}

void Scheduler::wait(const Point& point) {
  if (point.isReached()) return;
  Lock lock(*this);
  waitFor(lock, {.stream = point.stream.get(), .serial = point.serial});
}

void Scheduler::wait(Stream& stream) {
  Lock lock(*this);
  if (stream.kind_ == StreamKind::Legacy) orderAfterOthers(stream);
  waitFor(lock, {.stream = &stream, .serial = stream.newest_});
}

void Scheduler::wait(const Device& device) {
  Lock lock(*this);
  waitFor(lock, {.device = &device, .serial = serial_});
}

bool Scheduler::isIdle() {
  const Lock lock(*this);
  return active_.empty();
}

void Scheduler::waitWhileBusy(Stream& stream, bool isPatient) {
  const Point end = endOf(stream);
  const auto patience = std::chrono::milliseconds(isPatient ? 300 : 5);
  const auto start = Clock::now();
  for (auto busy = start, now = start; !end.isReached() && now - busy < patience; now = Clock::now()) {
    backOff(8 * (now - start));
    const Lock lock(*this);
    if (computing_ > 0 || offered_ != 0) busy = Clock::now();
  }
}

void Scheduler::pauseClockIfIdle() {
  const Lock lock(*this);
  if (active_.empty() && pausedAt_ == Clock::time_point()) pausedAt_ = Clock::now();
}

Clock::time_point Scheduler::eventTime() const { return Clock::now() - pausedFor_; }

void Scheduler::append(Stream& stream, Task* task) {
  task->serial_ = stream.newest_ = ++serial_;
  stream.tasks_.pushBack(task);
  if (stream.tasks_.first != task) return;
  stream.oldest_.store(serial_, std::memory_order_release);
  active_.insert(std::ranges::upper_bound(active_, stream.priority_, {}, &Stream::priority_),
                 stream.shared_from_this());
  if (task->kind_ == Task::Kind::Marker) settle();
}

/// The legacy stream and the blocking streams of its device each wait for the other's earlier work.
void Scheduler::orderAfterOthers(Stream& stream) {
  if (stream.kind_ == StreamKind::Blocking) {
    Stream& legacy = stream.device().legacyStream();
    if (legacy.hasPassed(legacy.newest_) || std::exchange(stream.legacySeen_, legacy.newest_) == legacy.newest_) return;
    append(stream, new WaitTask({legacy.shared_from_this(), legacy.newest_}));
  } else if (stream.kind_ == StreamKind::Legacy) {
    const auto isUnseen = [&](const std::shared_ptr<Stream>& other) {
      return other->kind_ == StreamKind::Blocking && &other->device() == &stream.device() &&
             other->seenByLegacy_ < other->newest_;
    };
    // Appending may change the list, so each search starts anew.
    for (auto other = active_.begin(); (other = std::ranges::find_if(active_, isUnseen)) != active_.end();) {
      (*other)->seenByLegacy_ = (*other)->newest_;
      append(stream, new WaitTask({*other, (*other)->newest_}));
    }
  }
}

void Scheduler::retireHead(Stream& stream) {
  Task* task = stream.tasks_.popFront();
  for (Task* next = task->sequel_.first; next != nullptr; next = next->next_) next->serial_ = task->serial_;
  stream.tasks_.prepend(task->sequel_);
  retired_.pushBack(task);
  const Task* head = stream.tasks_.first;
  stream.oldest_.store(head != nullptr ? head->serial_ : UINT64_MAX, std::memory_order_release);
}

/// Passes the markers that can be passed, and tells the waiters whose goals are reached.
void Scheduler::settle() {
  for (bool moved = true; std::exchange(moved, false);) {
    for (const auto& stream : active_) {
      for (Task* head = stream->tasks_.first;
           head != nullptr && head->kind_ == Task::Kind::Marker && head->pass(eventTime());
           head = stream->tasks_.first) {
        retireHead(*stream);
        moved = true;
      }
    }
  }
  std::erase_if(active_, [](const auto& stream) { return stream->tasks_.first == nullptr; });
  std::erase_if(waiters_, [&](Waiter* waiter) {
    if (!isReached(waiter->goal)) return false;
    waiter->isDone.store(true, std::memory_order_relaxed);
    if (waiter->isAsleep) waiter->bell.post();
    return true;
  });
}

}  // namespace heddle::device
