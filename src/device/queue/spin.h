// Waiting without the system's help, for waits that are shorter than a sleep and a wake-up.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "os/cpu.h"

namespace heddle::device {

using Clock = std::chrono::steady_clock;

/// A pause in polling that has been in vain for `waited`. It adds at most an eighth to the wait.
inline void backOff(Clock::duration waited) {
  using namespace std::chrono_literals;
  if (waited < 5us) {
    os::relax();
  } else if (waited < 1ms) {
    std::this_thread::yield();
  } else {
    std::this_thread::sleep_for(std::min<Clock::duration>(waited / 8, 2ms));
  }
}

/// For a few dozen instructions at a time. It yields when the holder seems to have lost its core.
class SpinLock {
 public:
  void lock() {
    constexpr unsigned kSpinsBeforeYielding = 64;
    for (unsigned spins = 0; held_.exchange(true, std::memory_order_acquire);) {
      while (held_.load(std::memory_order_relaxed))
        ++spins < kSpinsBeforeYielding ? os::relax() : std::this_thread::yield();
    }
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace heddle::device
