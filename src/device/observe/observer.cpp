#include "device/observe/observer.h"

#include <atomic>

namespace heddle::device {
namespace {

constinit std::atomic<Observer*> installedObserver = nullptr;

}  // namespace

Observer* observer() { return installedObserver.load(std::memory_order_acquire); }

void installObserver(std::unique_ptr<Observer> observer) {
  installedObserver.store(observer.release(), std::memory_order_release);
}

}  // namespace heddle::device
