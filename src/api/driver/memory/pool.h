// Memory pools, for allocation in stream order. A block is handed out at once. It goes back to the system when its
// stream reaches the free, unless the stream has asked for that size again or the pool's threshold keeps it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "api/driver/core/system.h"
#include "api/driver/queue/stream.h"

namespace heddle::driver {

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
  using Block = std::shared_ptr<const device::Allocation>;
  struct IdleBlock {
    Block block;
    uint64_t stream;  // The stream that has yet to reach the free, or 0.
    uint64_t ticket;
  };

  Result<Block> takeBlock(const Stream& stream, uint64_t bytes);
  Result<Block> newBlock(uint64_t bytes);
  void settle(uint64_t bytes, uint64_t ticket);
  void releaseAbove(uint64_t bytes);

  CUmemPoolProps properties_;
  CUdevice home_;
  Origin origin_;

  std::mutex mutex_;
  std::map<DeviceAddress, Block> busy_;
  std::multimap<uint64_t, IdleBlock> idle_;  // By size.
  uint64_t lastTicket_ = 0;
  uint64_t threshold_ = 0;
  Gauge used_, reserved_;
  std::map<CUmemPool_attribute, int> policies_;
  std::map<CUdevice, CUmemAccess_flags> access_;
};

}  // namespace heddle::driver
