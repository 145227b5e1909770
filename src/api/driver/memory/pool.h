// Memory pools, for allocation in stream order. A block is cut from a chunk and handed out at once. After its free, the
// same stream may have it again at once, and others when that stream has reached the free. A chunk that is then all
// free goes back to the system, unless the pool's threshold keeps it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "api/driver/core/system.h"
#include "api/driver/memory/pool_space.h"
#include "api/driver/queue/stream.h"

namespace heddle::driver {

/// What an H100 reserves at a time, for a pool or for graphs.
inline constexpr uint64_t kPoolGranuleBytes = uint64_t{32} << 20;

/// Bytes in use, and the most that there have been.
struct Gauge {
  uint64_t now = 0, peak = 0;

  void add(uint64_t bytes) { peak = std::max(peak, now += bytes); }
  void subtract(uint64_t bytes) { now -= bytes; }
  /// Only 0 may be given.
  Status resetPeak(const void* value);
};

class Pool : public Handled<Pool, CUmemoryPool, Kind::Pool> {
 public:
  enum class Origin : uint8_t { Default, Created, Imported };

  /// `home` is a device, or CU_DEVICE_CPU.
  Pool(const CUmemPoolProps& properties, CUdevice home, Origin origin);

  static Result<Pool*> createFrom(const CUmemPoolProps& properties);
  static Result<Pool*> defaultAt(const CUmemLocation& location, CUmemAllocationType type);
  static Result<Pool*> currentAt(const CUmemLocation& location, CUmemAllocationType type);
  static Status setCurrentAt(const CUmemLocation& location, CUmemAllocationType type, Pool& pool);
  /// The pool that handed out this address, or null.
  static std::shared_ptr<Pool> of(DeviceAddress start);
  /// The part of the allocation that a pool has handed out around this address, or else all of it.
  static device::Allocation narrow(const device::Allocation& allocation, DeviceAddress address);
  /// Blocks that are in use live on.
  Status close();

  const CUmemPoolProps& properties() const { return properties_; }
  Origin origin() const { return origin_; }

  Result<DeviceAddress> allocate(Stream& stream, uint64_t bytes);
  /// `stream` is null if no work uses the block any more.
  void free(DeviceAddress start, Stream* stream);
  void trimTo(uint64_t bytes);

  Status attribute(CUmemPool_attribute attribute, void* value);
  Status setAttribute(CUmemPool_attribute attribute, const void* value);
  Result<CUmemAccess_flags> access(const CUmemLocation& location);
  Status setAccess(const CUmemAccessDesc& access);

 private:
  struct Block {
    PoolSpace::Range range;
    uint64_t bytes;  // As asked for.
  };

  PoolSpace::Fit fit() const;
  Result<PoolSpace::Range> takeRange(const Stream& stream, uint64_t bytes);
  Result<PoolSpace::Range> takeFromNewChunk(uint64_t bytes);
  void releaseAbove(uint64_t bytes);

  CUmemPoolProps properties_;
  CUdevice home_;
  Origin origin_;

  std::mutex mutex_;
  std::map<DeviceAddress, Block> busy_;
  PoolSpace space_;
  uint64_t lastTicket_ = 0;
  uint64_t threshold_ = 0;
  Gauge used_, reserved_;
  std::map<CUmemPool_attribute, int> policies_;
  std::map<CUdevice, CUmemAccess_flags> access_;
};

}  // namespace heddle::driver
