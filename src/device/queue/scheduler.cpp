// The scheduler's threads: who runs what, who spins and who sleeps.
#include "device/queue/scheduler.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "os/machine.h"

namespace heddle::device {
namespace {

using namespace std::chrono_literals;

/// An idle thread looks at the offer this often, and takes it if it is the same twice.
constexpr auto kLookEvery = 500ns;
/// After this it yields, and asks again whether there is a core for it.
constexpr auto kSpinRound = 25us;
/// It sleeps after this many rounds in which no task has started.
constexpr uint32_t kIdleRounds = 16;

constexpr size_t kWorkerStackBytes = size_t{8} << 20;

}  // namespace

void Seat::callForHelp() {
  const Scheduler::Lock lock(scheduler_);
  task_.looksBrief_ = false;
}

void Seat::setVacant(bool isVacant) {
  if (std::exchange(isVacant_, isVacant) == isVacant) return;
  const Scheduler::Lock lock(scheduler_);
  --(isVacant ? scheduler_.computing_ : scheduler_.vacant_);
  ++(isVacant ? scheduler_.vacant_ : scheduler_.computing_);
}

void Seat::setStuck(bool isStuck) {
  if (std::exchange(isStuck_, isStuck) == isStuck) return;
  const Scheduler::Lock lock(scheduler_);
  isStuck ? ++scheduler_.stuck_ : --scheduler_.stuck_;
}

Seat::Rescuer Seat::rescuer() const {
  const uint32_t threads = os::threadsInProcess();
  const Scheduler::Lock lock(scheduler_);
  const bool allAreStuck = scheduler_.stuck_ == scheduler_.computing_ + scheduler_.vacant_ && scheduler_.offered_ == 0;
  if (!allAreStuck || scheduler_.waiters_.empty()) return Rescuer::Device;
  return threads > scheduler_.workers_ + scheduler_.waiters_.size() ? Rescuer::OtherThread : Rescuer::Nobody;
}

void Scheduler::Lock::release() {
  const uint32_t missing = scheduler_.advertise();
  const uint32_t woken = std::min(missing, scheduler_.sleeping_);
  TaskList retired;
  retired.prepend(scheduler_.retired_);
  if (missing > 0) {
    scheduler_.sleeping_ -= woken;
    scheduler_.spinning_ += missing;
    scheduler_.workers_ += missing - woken;
  }
  scheduler_.lock_.unlock();

  for (uint32_t i = 0; i < missing; ++i) i < woken ? scheduler_.bell_.post() : scheduler_.startWorker();
  while (const Task* task = retired.popFront()) delete task;
}

Scheduler::Scheduler(uint32_t seats, uint32_t cores) : seats_(seats), cores_(cores) {}

void Scheduler::startWorker() {
  const auto body = [](void* scheduler) -> void* {
    static_cast<Scheduler*>(scheduler)->work();
    return nullptr;
  };
  if (os::startThread(body, this, kWorkerStackBytes)) return;
  // The next release of the lock tries again. Threads that wait get the work done meanwhile.
  const std::lock_guard lock(lock_);
  --spinning_;
  --workers_;
}

uint64_t Scheduler::openingsOf(const Task& task) const {
  if (task.kind_ == Task::Kind::Marker || task.isClosed_ || task.participants_ >= seats_) return 0;
  return task.participants_ == 0 ? 1 : std::min<uint64_t>(task.openings(), seats_ - task.participants_);
}

/// Updates the offer, and says how many more workers should be awake.
uint32_t Scheduler::advertise() {
  const uint64_t freeSeats = seats_ - std::min(seats_, computing_);
  uint64_t offer = 0, wanted = 0, unstarted = 0;
  for (auto stream = active_.begin(); stream != active_.end() && wanted < freeSeats; ++stream) {
    const Task& head = *(*stream)->tasks_.first;
    const uint64_t openings = openingsOf(head);
    if (openings == 0) continue;
    if (offer == 0) offer = head.serial_;
    if (head.participants_ == 0) ++unstarted;
    if (head.participants_ == 0 || !head.looksBrief_) wanted += openings;
  }
  if (offer != offered_) offer_.store(offered_ = offer, std::memory_order_relaxed);
  // A waiter that spins will join running work. If that is not its own, it soon sleeps, and this is asked again.
  wanted = std::min(wanted, freeSeats);
  wanted = std::max(wanted - std::min<uint64_t>(wanted, watching_), std::min(unstarted, freeSeats));
  return wanted - std::min<uint64_t>(wanted, spinning_);
}

/// For a worker, `goal` is null. A waiter takes only what it waits for: anything else may in turn wait for it.
Stream* Scheduler::findWork(const Goal* goal) const {
  if (computing_ >= seats_) return nullptr;
  Stream* running = nullptr;
  for (const auto& stream : active_) {
    const Task& head = *stream->tasks_.first;
    if (openingsOf(head) == 0 || (goal != nullptr && (head.kind_ != Task::Kind::Compute || !goal->needs(*stream))))
      continue;
    if (head.participants_ == 0) return stream.get();
    if (running == nullptr) running = stream.get();
  }
  return running;
}

void Scheduler::runHead(Lock& lock, Stream& stream, Runners& runners) {
  Task& task = *stream.tasks_.first;
  Seat seat(*this, task, runners);
  seat.isVacant_ = task.kind_ == Task::Kind::Blocking;
  ++(seat.isVacant_ ? vacant_ : computing_);
  ++task.participants_;
  ++starts_;

  lock.release();
  {
    const os::DefaultFloatMode mode;
    task.run(seat);
  }
  lock.acquire();

  --(seat.isVacant_ ? vacant_ : computing_);
  if (seat.isStuck_) --stuck_;
  task.isClosed_ = true;
  if (--task.participants_ > 0) return;
  retireHead(stream);
  settle();
}

/// While no host thread waits, one is taken to be running.
bool Scheduler::hasFreeCore() const { return computing_ + spinning_ + watching_ + (waiters_.empty() ? 1 : 0) < cores_; }

/// Spins for a round, or until there is work or `isDone`. The thread is among `count` meanwhile.
void Scheduler::spin(Lock& lock, uint32_t& count, const std::atomic<bool>& isDone) {
  ++count;
  lock.release();
  const auto start = Clock::now();
  auto looked = start;
  uint64_t seen = offer_.load(std::memory_order_relaxed);
  while (!isDone.load(std::memory_order_relaxed)) {
    os::relax();
    const auto now = Clock::now();
    if (now - looked < kLookEvery) continue;
    looked = now;
    const uint64_t offer = offer_.load(std::memory_order_relaxed);
    if (offer != 0 && offer == seen) break;
    seen = offer;
    if (now - start < kSpinRound) continue;
    std::this_thread::yield();
    break;
  }
  lock.acquire();
  --count;
}

void Scheduler::work() {
  os::nameThisThread("heddle worker");
  // The thread that started this one may have been pinned to a core since the device was set up.
  affinity_.applyToThisThread();
  const std::atomic<bool> never = false;
  Runners runners;
  Lock lock(*this);
  --spinning_;
  for (uint32_t idleRounds = 0;;) {
    if (Stream* stream = findWork(nullptr)) {
      runHead(lock, *stream, runners);
      idleRounds = 0;
    } else if (idleRounds < kIdleRounds && spinning_ < seats_ && hasFreeCore()) {
      const uint64_t starts = starts_;
      spin(lock, spinning_, never);
      idleRounds = starts_ == starts ? idleRounds + 1 : 0;
    } else {
      ++sleeping_;
      lock.release();
      bell_.wait();
      lock.acquire();
      --spinning_;
      idleRounds = 0;
    }
  }
}

void Scheduler::waitFor(Lock& lock, const Goal& goal) {
  if (isReached(goal)) return;
  Runners runners;
  if (!spareRunners_.empty()) {
    runners = std::move(spareRunners_.back());
    spareRunners_.pop_back();
  }
  Waiter waiter = {.goal = goal};
  waiters_.push_back(&waiter);
  helpUntilDone(lock, waiter, runners);
  spareRunners_.push_back(std::move(runners));
}

void Scheduler::helpUntilDone(Lock& lock, Waiter& waiter, Runners& runners) {
  // Warp code runs on the stack of its thread. A waiter that only spun would keep the workers asleep.
  const bool mayCompute = os::stackBytesLeft() >= kWorkerStackBytes / 4;
  for (uint32_t idleRounds = 0; !waiter.isDone.load(std::memory_order_relaxed);) {
    if (Stream* stream = mayCompute ? findWork(&waiter.goal) : nullptr) {
      runHead(lock, *stream, runners);
      idleRounds = 0;
    } else if (mayCompute && idleRounds++ < kIdleRounds && computing_ + watching_ < cores_) {
      spin(lock, watching_, waiter.isDone);
    } else {
      waiter.isAsleep = true;
      lock.release();
      waiter.bell.wait();
      lock.acquire();
    }
  }
}

}  // namespace heddle::device
