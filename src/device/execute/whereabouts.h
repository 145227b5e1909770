// Where a running kernel is, for a process that is about to be ended.
#pragma once

namespace heddle::device {

class BlockLoop;

/// Makes a thread's share of a launch known to `tellWhereabouts` while it lives.
class ListedLoop {
 public:
  explicit ListedLoop(const BlockLoop& loop);
  ListedLoop(const ListedLoop&) = delete;
  ~ListedLoop();

 private:
  friend void tellWhereabouts();

  const BlockLoop& loop_;
  ListedLoop* next_;
};

/// Names a kernel that is running, its block and its line, on stderr. Plain code has no lines, so it runs the block a
/// second time, with probes. That spoils the kernel's results, and no launch ever ends after it.
void tellWhereabouts();

}  // namespace heddle::device
