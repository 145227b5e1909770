#include "api/driver/core/host_thread.h"

#include <pthread.h>

#include <utility>

#include "api/driver/queue/stream.h"

namespace heddle::driver {
namespace {

constinit thread_local HostThread* own = nullptr;

pthread_key_t makeExitKey() {
  pthread_key_t key{};
  pthread_key_create(&key, [](void*) { delete std::exchange(own, nullptr); });
  return key;
}

}  // namespace

HostThread& HostThread::current() {
  if (own != nullptr) [[likely]] {
    return *own;
  }
  static const pthread_key_t exitKey = makeExitKey();
  own = new HostThread();
  pthread_setspecific(exitKey, own);
  return *own;
}

HostThread::~HostThread() {
  for (const OwnStream& entry : ownStreams) {
    if (Stream* stream = Stream::tryFind(entry.stream)) stream->retire();
  }
}

}  // namespace heddle::driver
