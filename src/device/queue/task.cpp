#include "device/queue/task.h"

#include <cassert>
#include <mutex>
#include <new>
#include <utility>

namespace heddle::device {
namespace {

constexpr size_t kLineBytes = 64;

struct Spare {
  Spare* next;
};

/// Workers return memory to one list. Those who submit take from another, and seldom touch the workers' cache line.
struct TaskPool {
  alignas(kLineBytes) std::atomic<Spare*> returned = nullptr;
  alignas(kLineBytes) SpinLock lock;
  Spare* ready = nullptr;
};

constinit TaskPool taskPool;

}  // namespace

void* Task::operator new([[maybe_unused]] size_t bytes) {
  assert(bytes <= kMaxBytes);
  {
    const std::lock_guard lock(taskPool.lock);
    if (taskPool.ready == nullptr) taskPool.ready = taskPool.returned.exchange(nullptr, std::memory_order_acquire);
    if (taskPool.ready != nullptr) return std::exchange(taskPool.ready, taskPool.ready->next);
  }
  return ::operator new(kMaxBytes, std::align_val_t(kLineBytes));
}

void Task::operator delete(void* memory) {
  auto* spare = new (memory) Spare{taskPool.returned.load(std::memory_order_relaxed)};
  while (!taskPool.returned.compare_exchange_weak(spare->next, spare, std::memory_order_release)) os::relax();
}

void TaskList::pushBack(Task* task) {
  task->next_ = nullptr;
  (first == nullptr ? first : last->next_) = task;
  last = task;
}

Task* TaskList::popFront() { return first == nullptr ? nullptr : std::exchange(first, first->next_); }

void TaskList::prepend(TaskList& other) {
  if (other.first == nullptr) return;
  if (first == nullptr) last = other.last;
  other.last->next_ = std::exchange(first, other.first);
  other = {};
}

}  // namespace heddle::device
