// Where a running kernel is, for a user who has stopped waiting for it.
#pragma once

#include <chrono>
#include <cstdint>

namespace heddle::device {

class BlockLoop;

/// Makes a thread's share of a launch known to `tellWhereabouts` while it lives.
class ListedLoop {
 public:
  explicit ListedLoop(const BlockLoop& loop);
  ListedLoop(const ListedLoop&) = delete;
  ~ListedLoop();

 private:
  friend class LoopList;

  const BlockLoop& loop_;
  uint64_t serial_;
  ListedLoop* next_;
};

/// Names a kernel that is running, its block and its line, on stderr. Plain code has no lines, so it runs the block a
/// second time, with probes. That spoils the kernel's results, and no launch ever ends after it.
void tellWhereabouts();

/// Unless what is running now ends within `patience`: tells its whereabouts, and ends all running kernels. Their
/// devices then have a sticky error.
void stopLongKernels(std::chrono::milliseconds patience);

}  // namespace heddle::device
