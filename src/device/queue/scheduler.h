// Runs the tasks of all streams on a pool of workers, and on the host threads that wait for them.
//
// There are as many seats as HEDDLE_THREADS, and a thread computes only while it holds one. A thread whose task polls
// or blocks vacates its seat, and another worker is started if need be, so that work which waits for other work never
// hangs. Idle threads spin only while a core is free for them, and take work only after it has been on offer for a
// moment. A launch that is waited for at once thus runs on the thread that made it, and nothing crosses between cores.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "device/execute/block_runner.h"
#include "device/queue/task.h"
#include "os/threads.h"

namespace heddle::device {

class Scheduler;

/// What a thread keeps from one launch to the next.
using Runners = std::vector<std::unique_ptr<BlockRunner>>;

/// A thread's part in a task.
class Seat {
 public:
  /// Who could still change the memory that stuck threads poll.
  enum class Rescuer : uint8_t {
    Device,       ///< Other work, or a host thread that is not waiting for the device yet.
    OtherThread,  ///< The host waits, but it has more threads.
    Nobody,
  };

  Runners& runners() { return runners_; }
  /// Wakes sleeping workers for a task that looked brief and is not.
  void callForHelp();
  /// Lets another thread compute while this one polls.
  void setVacant(bool isVacant);
  /// Whether this thread has polled in vain for so long that it may be part of a deadlock.
  void setStuck(bool isStuck);
  Rescuer rescuer() const;

 private:
  friend class Scheduler;

  Seat(Scheduler& scheduler, Task& task, Runners& runners) : scheduler_(scheduler), task_(task), runners_(runners) {}

  Scheduler& scheduler_;
  Task& task_;
  Runners& runners_;
  bool isVacant_ = false;
  bool isStuck_ = false;
};

/// Every method may be called from any thread. It is never destroyed, since its workers never end.
class Scheduler {
 public:
  Scheduler(uint32_t seats, uint32_t cores);

  uint32_t seats() const { return seats_; }

  /// Takes ownership, and gives the task's serial number. Like a GPU's, a queue that is very long makes the caller
  /// wait.
  uint64_t submit(Stream& stream, Task* task);
  /// The place after all that is queued now. For the legacy stream that includes the streams which it blocks on.
  Point endOf(Stream& stream);

  /// These run the tasks that they wait for, where a seat is free.
  void wait(const Point& point);
  void wait(Stream& stream);
  void wait(const Device& device);

  bool isIdle();
  /// Waits for the stream, but gives up once all that runs has only polled or blocked for a while: that may be waiting
  /// for the caller.
  void waitWhileBusy(Stream& stream, bool isPatient);

  /// If the device is idle, stops the clock of events until the next task comes. Compiling thus takes no time on it.
  void pauseClockIfIdle();

 private:
  friend class Seat;
  class Lock;

  /// The tasks up to `serial` of a stream, or of all streams of a device. With neither, all tasks.
  struct Goal {
    const Device* device = nullptr;
    const Stream* stream = nullptr;
    uint64_t serial = UINT64_MAX - 1;

    bool needs(const Stream& other) const;
  };

  struct Waiter {
    Goal goal;
    std::atomic<bool> isDone = false;
    bool isAsleep = false;
    os::Semaphore bell;
  };

  void startWorker();
  void work();

  // The order of tasks, in ordering.cpp. These and all below need the lock.
  void append(Stream& stream, Task* task);
  void orderAfterOthers(Stream& stream);
  void retireHead(Stream& stream);
  void settle();
  bool isReached(const Goal& goal) const;
  Clock::time_point eventTime() const;

  // The threads, in scheduler.cpp.
  uint64_t openingsOf(const Task& task) const;
  Stream* findWork(const Goal* goal) const;
  void runHead(Lock& lock, Stream& stream, Runners& runners);
  uint32_t advertise();
  bool hasFreeCore() const;
  void spin(Lock& lock, uint32_t& count, const std::atomic<bool>& isDone);
  void waitFor(Lock& lock, const Goal& goal);
  void helpUntilDone(Lock& lock, Waiter& waiter, Runners& runners);

  const uint32_t seats_;
  const uint32_t cores_;
  const os::Affinity affinity_ = os::Affinity::ofThisThread();

  alignas(64) SpinLock lock_;
  uint32_t computing_ = 0;  // Threads that hold a seat.
  uint32_t spinning_ = 0;   // Idle workers that are awake, or about to be.
  uint32_t watching_ = 0;   // Waiters that spin.
  uint64_t serial_ = 0;
  uint64_t starts_ = 0;
  uint64_t offered_ = 0;
  TaskList retired_;  // They are destroyed when the lock is released.

  std::vector<std::shared_ptr<Stream>> active_;  // The streams that have tasks, most urgent first.
  std::vector<Waiter*> waiters_;
  std::vector<Runners> spareRunners_;
  uint32_t workers_ = 0;
  uint32_t sleeping_ = 0;
  uint32_t vacant_ = 0;
  uint32_t stuck_ = 0;
  Clock::duration pausedFor_ = {};
  Clock::time_point pausedAt_ = {};
  os::Semaphore bell_;

  /// What idle threads watch: 0, or a number that stands for the work that they could take. A copy of `offered_`.
  alignas(64) std::atomic<uint64_t> offer_ = 0;
};

/// Holds the scheduler's lock. Each release first offers the work that there is, and then does what is too slow to do
/// under the lock.
class Scheduler::Lock {
 public:
  explicit Lock(Scheduler& scheduler) : scheduler_(scheduler) { acquire(); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { release(); }

  void acquire() { scheduler_.lock_.lock(); }
  void release();

 private:
  Scheduler& scheduler_;
};

}  // namespace heddle::device
