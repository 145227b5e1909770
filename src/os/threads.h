// What the standard library does not offer for threads.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace heddle::os {

/// Starts a thread that nobody joins. It takes only the signals that its own instructions raise, so that the program's
/// handlers run where the program expects.
bool startThread(void* (*body)(void*), void* argument, size_t stackBytes);

/// How much of the calling thread's stack is unused. 0 on a stack that the program has made itself.
size_t stackBytesLeft();
/// For debuggers and `top`. At most 15 letters.
void nameThisThread(const char* name);

/// Unique among the threads of all running processes.
int32_t threadId();

/// The cores that a thread may run on.
class Affinity {
 public:
  static Affinity ofThisThread();
  void applyToThisThread() const;

 private:
  std::array<uint64_t, 16> mask_ = {};
};

/// Unlike the standard library's, it sleeps without spinning first, and may be destroyed as soon as `wait` returns.
class Semaphore {
 public:
  Semaphore();
  Semaphore(const Semaphore&) = delete;
  ~Semaphore();

  void post();
  void wait();

 private:
  std::array<uint64_t, 4> state_;
};

/// Unlike a static's guard, it recovers in a child that was forked while another thread was inside `call`.
class Once {
 public:
  void call(void (*function)());

 private:
  int state_ = 0;
};

/// Calls a function when a thread that has asked for it ends, after the destructors of its thread_local objects. The
/// main thread never calls it.
class ThreadExitHook {
 public:
  explicit ThreadExitHook(void (*function)(void*));

  /// `argument` must not be null.
  void armForThisThread(void* argument) const;

 private:
  unsigned key_ = 0;
};

}  // namespace heddle::os
