#include "os/threads.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <memory>
#include <utility>

#include "os/host_clock.h"

namespace heddle::os {
namespace {

using ThreadStart = std::pair<void* (*)(void*), void*>;

/// heddle's own threads keep to the system's clock.
void* runBySystemClock(void* start) {
  const auto [body, argument] = *std::unique_ptr<ThreadStart>(static_cast<ThreadStart*>(start));
  if (hostClock() != nullptr) hostClock()->bypass(1);
  return body(argument);
}

}  // namespace

bool startThread(void* (*body)(void*), void* argument, size_t stackBytes) {
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGPROF}) sigdelset(&blocked, signal);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_t thread;
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  auto* start = new ThreadStart(body, argument);
  const bool started = pthread_create(&thread, &attributes, runBySystemClock, start) == 0;
  if (!started) delete start;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  return started;
}

size_t stackBytesLeft() {
  thread_local const auto stack = [] {
    std::pair<void*, size_t> range;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return range;
    pthread_attr_getstack(&attributes, &range.first, &range.second);
    pthread_attr_destroy(&attributes);
    return range;
  }();
  const size_t left =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<uintptr_t>(stack.first);
  return left < stack.second ? left : 0;
}

void nameThisThread(const char* name) { pthread_setname_np(pthread_self(), name); }

int32_t threadId() { return gettid(); }

Affinity Affinity::ofThisThread() {
  Affinity affinity;
  // On a machine with more cores than the mask holds it stays empty, and applying it does nothing.
  sched_getaffinity(0, sizeof mask_, reinterpret_cast<cpu_set_t*>(affinity.mask_.data()));
  return affinity;
}

void Affinity::applyToThisThread() const {
  sched_setaffinity(0, sizeof mask_, reinterpret_cast<const cpu_set_t*>(mask_.data()));
}

static_assert(sizeof(sem_t) <= sizeof(Semaphore));

Semaphore::Semaphore() { sem_init(reinterpret_cast<sem_t*>(&state_), 0, 0); }

Semaphore::~Semaphore() { sem_destroy(reinterpret_cast<sem_t*>(&state_)); }

void Semaphore::post() { sem_post(reinterpret_cast<sem_t*>(&state_)); }

void Semaphore::wait() {
  while (sem_wait(reinterpret_cast<sem_t*>(&state_)) != 0 && errno == EINTR) continue;
}

static_assert(PTHREAD_ONCE_INIT == 0);

void Once::call(void (*function)()) { pthread_once(&state_, function); }

ThreadExitHook::ThreadExitHook(void (*function)(void*)) { pthread_key_create(&key_, function); }

void ThreadExitHook::armForThisThread(void* argument) const { pthread_setspecific(key_, argument); }

}  // namespace heddle::os
