// A virtual GPU, as one CUDA context sees it. Every method may be called from any thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "device/platform.h"
#include "device/queue/stream.h"
#include "support/error.h"

namespace heddle::device {

class Heap;
class PrintBuffer;

enum class Limit : uint8_t { StackBytes, PrintBytes, HeapBytes, PendingLaunches };

/// Make one for each context; a reset is a new one. It must outlive the use of its streams and modules.
class Device {
 public:
  Device(Platform& platform, int ordinal);
  /// Waits for its work, and frees its allocations.
  ~Device();

  Platform& platform() const { return platform_; }
  const Model& model() const { return platform_.model(); }
  Memory& memory() const { return platform_.memory(); }
  int ordinal() const { return ordinal_; }

  Stream& legacyStream() { return *legacy_; }
  /// Work that is queued still runs after the last pointer has gone. A per-thread default stream is a Blocking one.
  std::shared_ptr<Stream> createStream(StreamKind kind, int priority = 0);
  /// Waits for all that is queued now, flushes printf, and gives the sticky error.
  Status synchronize();

  /// The sticky error. As on a GPU, the host learns of a fault only when it waits for work or asks about it.
  Status status() const { return faultIsKnown_.load(std::memory_order_acquire) ? Status(*fault_) : Status(); }
  /// Flushes printf, and makes a fault known. Waits and queries end with this.
  Status report();
  /// Ends the running kernels and drops the queued work. The first error stays.
  void fail(Error error);
  bool hasFailed() const { return hasFailed_.load(std::memory_order_acquire); }

  uint64_t limit(Limit limit) const { return limits_[static_cast<size_t>(limit)].load(std::memory_order_relaxed); }
  Status setLimit(Limit limit, uint64_t value);
  /// Once a kernel that can print or allocate has been launched, the size of that buffer or heap stays.
  void fixLimit(Limit limit) { isFixed_[static_cast<size_t>(limit)].store(true, std::memory_order_relaxed); }

  /// Whether kernels that start from now on may use the memory of the device `peer`.
  void setPeerAccess(int peer, bool allowed);
  /// The bits of the devices whose memory its kernels may use.
  uint64_t deviceBits() const { return deviceBits_.load(std::memory_order_relaxed); }

  Heap& heap() { return *heap_; }
  PrintBuffer& printBuffer() { return *printBuffer_; }

 private:
  Platform& platform_;
  int ordinal_;
  std::atomic<uint64_t> deviceBits_;
  std::atomic<uint64_t> limits_[4] = {1024, 8650752, 8 << 20, 2048};
  std::atomic<bool> isFixed_[4] = {};
  std::unique_ptr<Heap> heap_;
  std::unique_ptr<PrintBuffer> printBuffer_;
  std::shared_ptr<Stream> legacy_;

  std::once_flag faultOnce_;
  std::optional<Error> fault_;
  std::atomic<bool> hasFailed_ = false;
  std::atomic<bool> faultIsKnown_ = false;
};

}  // namespace heddle::device
