// printf in kernels.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "device/execute/environment.h"

namespace heddle::device {

class Device;

struct Printed {
  std::string text;
  int arguments = 0;
};

/// Nothing if it runs into memory that belongs to nothing.
std::optional<std::string> readString(Caller& caller, uint64_t address, size_t mostBytes = SIZE_MAX);

/// What vprintf prints. Each argument lies at its natural alignment. Nothing if an address is bad.
std::optional<Printed> formatPrint(Caller& caller, uint64_t format, uint64_t arguments);

/// Holds kernels' output until the host waits for the device, as a GPU does. Any thread may call it.
class PrintBuffer {
 public:
  struct Entry {
    uint64_t launch;
    uint64_t order;  ///< Neighbouring entries of one launch come out in this order.
    std::FILE* file;
    std::string text;
  };

  explicit PrintBuffer(Device& device) : device_(device) {}

  /// Where a GPU would overwrite its oldest output, this writes it early.
  void add(Entry entry);
  /// At the launch of a kernel that may print.
  void expectOutput();
  /// Whether there has been such a launch since the last flush.
  bool isAwaited() const { return isAwaited_.load(std::memory_order_relaxed); }
  void flush() {
    if (isAwaited()) isAwaited_.store(false, std::memory_order_relaxed);
    if (bytes_.load(std::memory_order_acquire) != 0) write();
  }

 private:
  void write();

  Device& device_;
  std::atomic<bool> isAwaited_ = false;
  std::mutex mutex_;
  std::multimap<std::pair<uint64_t, uint64_t>, Entry> entries_;  // By run and order.
  uint64_t run_ = 0;  // Counts the changes from one launch's entries to another's.
  uint64_t lastLaunch_ = 0;
  std::atomic<uint64_t> bytes_ = 0;
};

}  // namespace heddle::device
