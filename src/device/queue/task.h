// One entry of a stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "device/queue/spin.h"
#include "device/queue/stream.h"

namespace heddle::device {

class Seat;

/// A place in a stream. One without a stream has always been reached.
struct Point {
  std::shared_ptr<Stream> stream;
  uint64_t serial = 0;

  bool isReached() const { return stream == nullptr || stream->hasPassed(serial); }
};

class Task {
 public:
  enum class Kind : uint8_t {
    Marker,    ///< Takes no time: see `pass`.
    Compute,   ///< Any thread may run it, also one that waits for it.
    Blocking,  ///< Only a worker may run it, and does not count as computing meanwhile.
  };

  /// No task may be larger.
  static constexpr size_t kMaxBytes = 704;

  explicit Task(Kind kind) : kind_(kind) {}
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  /// Tasks reuse each other's memory, so a steady flow of them allocates nothing.
  static void* operator new(size_t bytes);
  static void operator delete(void* memory);

  /// For a marker at the head of its stream, under the scheduler's lock: whether the stream may go on.
  virtual bool pass(Clock::time_point /*now*/) { return true; }
  /// Returns when nothing is left for this thread. The task is done when all who joined it have returned.
  virtual void run(Seat& /*seat*/) {}
  /// Once it has started: how many more threads would find a share of it.
  virtual uint64_t openings() const { return 0; }

 protected:
  /// What runs next, ahead of the rest of the stream. `run` may add to it.
  TaskList sequel_;
  /// Whether it is likely to end before a sleeping worker could wake. See Seat::callForHelp.
  bool looksBrief_ = false;

 private:
  friend class Scheduler;
  friend class Seat;
  friend struct TaskList;

  Kind kind_;
  bool isClosed_ = false;  // A thread has found nothing left.
  uint32_t participants_ = 0;
  uint64_t serial_ = 0;  // A sequel has that of the task that made it.
  Task* next_ = nullptr;
};

/// Holds its stream back until a point in another is reached.
class WaitTask final : public Task {
 public:
  explicit WaitTask(Point point) : Task(Kind::Marker), point_(std::move(point)) {}
  bool pass(Clock::time_point /*now*/) override { return point_.isReached(); }

 private:
  Point point_;
};

/// Puts work in a list, such as a task's sequel.
class ListQueue final : public Queue {
 public:
  ListQueue(Device& device, TaskList& list) : Queue(device), list_(list) {}

 private:
  void submit(Task* task) override { list_.pushBack(task); }

  TaskList& list_;
};

}  // namespace heddle::device
