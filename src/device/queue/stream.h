// Queues of work, and events. Every method may be called from any thread.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "abi/frame.h"
#include "device/memory/transfer.h"
#include "support/error.h"

namespace heddle::device {

class Device;
class Event;
class Function;
class Stream;
class Task;
class WorkObserver;
struct Operator;
struct UsedRange;

struct LaunchShape {
  abi::Extent grid = {1, 1, 1};
  abi::Extent block = {1, 1, 1};
  uint32_t dynamicSharedBytes = 0;
  bool cooperative = false;
  std::optional<abi::Extent> cluster;
  /// It is a programmatic dependent of the kernel before it, which a GPU may not have finished when it starts.
  bool mayOverlap = false;
};

/// A kernel's arguments, in either of the driver API's forms. The launch call copies them.
struct Arguments {
  void* const* pointers = nullptr;    ///< One for each parameter.
  std::span<const std::byte> packed;  ///< Used if `pointers` is null.
};

/// Takes work that runs in order. After a fault, all work but callbacks is dropped.
class Queue {
 public:
  Device& device() const { return device_; }
  /// Itself, if it is a stream.
  virtual Stream* stream() { return nullptr; }

  /// Checks the shape (Function::check), and compiles the kernel if it is new. `descent` is for the observer.
  Status launch(Function& function, const LaunchShape& shape, const Arguments& arguments,
                const std::shared_ptr<void>& descent = {});
  void copy(Copy copy);
  void fill(const Fill& fill);
  /// Runs heddle's own code, such as a library routine, on a thread that computes. It must not wait for other work.
  void call(std::function<void()> function);
  /// The same, for a routine that an observer is told of.
  void call(std::function<void()> function, const char* name, std::span<const UsedRange> ranges);
  void call(std::function<void()> function, const Operator& described);
  /// The same, for a routine that waits for another process. It does not count as computing meanwhile.
  void callWaiting(std::function<void()> function, const char* name, std::span<const UsedRange> ranges);
  /// Runs the program's code, which may block, on the thread for callbacks. It is told the sticky error.
  void callBack(std::function<void(const Status&)> function);
  /// Holds later work back until `condition`, which is polled, is true.
  void waitUntil(std::function<bool()> condition);
  /// Runs `function` in order; what it puts in the queue that it is given runs next, ahead of all later work.
  /// A graph's conditional node is one of these, and a loop ends its body with another.
  void expand(std::function<Status(Queue&)> function);

 protected:
  explicit Queue(Device& device) : device_(device) {}
  ~Queue() = default;
  /// Takes ownership.
  virtual void submit(Task* task) = 0;
  virtual Status finishLaunch() { return {}; }

 private:
  /// `watcher` may be null. `endsAlone` says that the task never waits for other work or for the host.
  void submitWatched(Task* task, std::unique_ptr<WorkObserver> watcher, bool endsAlone);

  Device& device_;
};

enum class StreamKind : uint8_t { Legacy, Blocking, NonBlocking };

/// Tasks, linked through themselves.
struct TaskList {
  Task* first = nullptr;
  Task* last = nullptr;

  void pushBack(Task* task);
  Task* popFront();
  /// Moves all of `other` to the front.
  void prepend(TaskList& other);
};

class Stream final : public Queue, public std::enable_shared_from_this<Stream> {
 public:
  Stream(Device& device, StreamKind kind, int priority) : Queue(device), kind_(kind), priority_(priority) {}

  Stream* stream() override { return this; }
  StreamKind kind() const { return kind_; }
  int priority() const { return priority_; }

  void record(Event& event);
  /// Later work waits for the event's latest record, which may be on another device.
  void wait(const Event& event);
  /// Waits for what is queued now (the calling thread helps to run it), flushes printf, and gives the sticky error.
  Status synchronize();
  /// The same, for a caller that is about to do the stream's next work itself. No observer is told.
  Status drain();
  /// Whether all work is done, or the sticky error.
  Result<bool> query();

 private:
  friend class Scheduler;
  friend struct Point;

  void submit(Task* task) override;
  Status finishLaunch() override;

  StreamKind kind_;
  int priority_;

  /// Whether all tasks up to that serial number are done.
  bool hasPassed(uint64_t serial) const { return oldest_.load(std::memory_order_acquire) > serial; }

  // Only the holder of the scheduler's lock writes the rest. Serial numbers grow over all streams.
  TaskList tasks_;
  std::atomic<uint64_t> oldest_ = UINT64_MAX;  // The serial number of the first task, if there is one.
  uint64_t newest_ = 0;
  uint64_t legacySeen_ = 0;    // The last task of the legacy stream that this one has been ordered after.
  uint64_t seenByLegacy_ = 0;  // And the other way round.
  uint32_t batchTasks_ = 0;
  uint64_t lastBatchEnd_ = 0;
};

/// It may be destroyed or recorded again while a record is pending.
class Event {
 public:
  bool wasRecorded() const { return latest() != nullptr; }
  Status synchronize() const;
  /// Whether the latest record has been reached (true if there is none), or the sticky error.
  Result<bool> query() const;
  /// Fails with InvalidHandle if either was never recorded, and with NotReady if either is pending.
  static Result<float> millisecondsBetween(const Event& start, const Event& end);

 private:
  friend class Stream;
  struct Record;

  std::shared_ptr<Record> latest() const;

  mutable std::mutex mutex_;
  std::shared_ptr<Record> latest_;
};

}  // namespace heddle::device
