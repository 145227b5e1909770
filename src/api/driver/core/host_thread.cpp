#include "api/driver/core/host_thread.h"

#include <utility>

#include "api/driver/queue/stream.h"
#include "os/threads.h"

namespace heddle::driver {
namespace {

constinit thread_local HostThread* own = nullptr;

}  // namespace

HostThread& HostThread::current() {
  if (own != nullptr) [[likely]] {
    return *own;
  }
  static const os::ThreadExitHook deleteOwn([](void*) { delete std::exchange(own, nullptr); });
  own = new HostThread();
  deleteOwn.armForThisThread(own);
  return *own;
}

HostThread::~HostThread() {
  for (const OwnStream& entry : ownStreams) {
    if (Stream* stream = Stream::tryFind(entry.stream)) stream->retire();
  }
}

}  // namespace heddle::driver
