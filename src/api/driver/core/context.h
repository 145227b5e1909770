// Contexts: a virtual GPU with its streams, modules and memory.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>

#include "api/driver/core/object.h"
#include "device/device.h"

namespace heddle::driver {

class Stream;

/// A primary context keeps its handle for ever, and is active between its first retain and a reset or its last release.
class Context : public Handled<Context, CUcontext, Kind::Context> {
 public:
  /// Settings that a program may read back, and that change nothing on a CPU.
  struct Hints {
    std::atomic<CUfunc_cache> cache = CU_FUNC_CACHE_PREFER_NONE;
    std::atomic<size_t> syncDepth = 2;
    std::atomic<size_t> fetchGranularity = 64;
    std::atomic<size_t> persistingTenths = 3;  ///< Of the most that may persist in L2.
  };

  Context(CUdevice ordinal, bool isPrimary) : ordinal_(ordinal), isPrimary_(isPrimary) {}

  /// The calling thread's, which must be active.
  static Result<Context*> current();
  /// The active context with this handle, or the current one for null.
  static Result<Context*> resolve(CUcontext handle);
  static Result<Context*> primary(CUdevice ordinal);
  /// The context that owns an allocation, or null.
  static Context* of(const device::Allocation& allocation);
  /// Waits for all work in every context. Faults stay for their own contexts to report.
  static void drainAll();
  /// Lets the kernels of every context on `user`, now and later, reach the memory of `holder`.
  static void shareMemory(CUdevice holder, CUdevice user);

  CUdevice ordinal() const { return ordinal_; }
  bool isPrimary() const { return isPrimary_; }
  bool isActive() const { return id() != 0; }
  /// New for each time that it becomes active.
  uint64_t id() const { return id_.load(std::memory_order_acquire); }
  device::Device& device() const { return *device_; }
  const std::shared_ptr<device::Device>& sharedDevice() const { return device_; }
  Stream& legacyStream() const { return *legacyStream_; }
  /// The calling thread's default stream.
  Stream& ownStream();

  /// Gives the sticky error, and refuses calls from a callback.
  Status checkUsable() const;
  Status synchronize();

  /// Counts a user, and activates the context if need be.
  void retain();
  /// Resets the context when its last user has gone.
  Status release();
  /// Waits for the work, and destroys all that the context owns.
  void reset();

  Status enablePeer(const Context& peer);
  Status disablePeer(const Context& peer);

  std::atomic<unsigned> flags = 0;
  Hints hints;

 private:
  void deactivate();

  CUdevice ordinal_;
  bool isPrimary_;
  std::atomic<uint64_t> id_ = 0;
  std::shared_ptr<device::Device> device_;
  Stream* legacyStream_ = nullptr;

  std::mutex mutex_;  // Guards the changes of activity, and what follows.
  unsigned users_ = 0;
  std::set<uint64_t> peerIds_;
};

}  // namespace heddle::driver
