// All memory that kernels can reach, for all devices of the process. Every method may be called from any thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/memory/address.h"
#include "device/memory/arena.h"
#include "support/error.h"

namespace heddle::device {

class Device;
struct Settings;

enum class MemoryKind : uint8_t {
  Device,
  Managed,
  Pinned,
  Registered,  ///< The program's own memory. Kernels use its host address.
  Mapped,      ///< Physical memory in a reserved range.
  Imported,    ///< Another process's allocation.
};

/// What the devices may do with memory. Each includes those before it.
enum class Access : uint8_t { None, Read, Write };

struct Allocation {
  DeviceAddress address;
  uint64_t bytes = 0;
  MemoryKind kind = MemoryKind::Device;
  const Device* owner = nullptr;  ///< The allocation dies with it. Null for Mapped.
  int ordinal = 0;
  uint32_t flags = 0;       ///< The caller's own; the device only keeps them.
  uint64_t id = 0;          ///< Never used twice.
  bool isInternal = false;  ///< Backs a variable, an array or the heap: the program may not free it.
  bool isCharged = true;    ///< See Memory::allocateUncharged.
  Access access = Access::Write;
};

/// Memory without an address, for virtual memory management. It lives as long as a mapping or a handle does.
struct PhysicalMemory {
  int file = -1;  ///< A memory file. To export it is to duplicate this.
  uint64_t bytes = 0;
  int ordinal = 0;
  bool isExportable = true;
};

/// What another process needs to open an allocation. Plain bytes, which fit a CUipcMemHandle.
struct IpcHandle {
  uint64_t magic, inode, fileBytes, offset, bytes;
  int32_t process, file;
};

class Memory {
 public:
  struct Usage {
    uint64_t freeBytes, totalBytes;
  };

  Memory(const Settings& settings, std::unique_ptr<Arena> arena);
  ~Memory();

  /// `kind` is Device, Managed or Pinned. The address is aligned to 512.
  Result<DeviceAddress> allocate(const Device& owner, MemoryKind kind, uint64_t bytes, uint32_t flags = 0);
  /// Zeroed memory that is freed when the last copy of the pointer goes.
  Result<std::shared_ptr<const Allocation>> allocateInternal(int ordinal, MemoryKind kind, uint64_t bytes);
  /// The same on a device, but it takes only addresses, in whole slabs. The caller pays for the pages that it lets be
  /// touched with `charge`, and returns them with Arena::clear.
  Result<std::shared_ptr<const Allocation>> allocateUncharged(int ordinal, uint64_t bytes);
  /// Counts that much of the device's memory, and of the machine's, as taken while the pointer lives.
  Result<std::shared_ptr<void>> charge(int ordinal, uint64_t bytes);
  /// Frees what `allocate` or `openIpc` gave, at once: the caller checks the kind, and waits for work that uses it.
  Status free(DeviceAddress address);
  void freeAllOf(const Device& owner);

  Status registerHost(const Device& owner, void* start, uint64_t bytes, uint32_t flags, Access access = Access::Write);
  Status unregisterHost(void* start);

  /// The allocation that holds the byte at `address`. Nothing for pageable host memory.
  std::optional<Allocation> find(DeviceAddress address) const;
  /// The same for where the CPU finds the byte, as in a Copy or a Fill.
  std::optional<Allocation> findLocated(const void* located) const;
  /// Set in the addresses of managed and pinned memory that the host sees through pages of its own, or 0.
  uint64_t hostViewBit() const;
  std::vector<Allocation> allocations() const;
  /// Where the CPU finds a range. Pageable host memory is passed through. Fails for null, for a range that leaves its
  /// allocation, for device memory that is not allocated, and for memory that lacks the access.
  Result<std::byte*> resolve(DeviceAddress address, uint64_t bytes, Access access = Access::Read) const;
  /// The total is the model's; what is free is also bounded by what this machine can back.
  Usage usage(int ordinal) const;

  /// Whether the range is host memory that is registered. Fast enough for each access of a kernel.
  bool isRegistered(DeviceAddress address, uint64_t bytes) const;
  /// Whether code for abi::Reach::Arena may take a parameter with this value as a pointer or an offset. It takes no
  /// lock until there is an allocation of 4 GiB.
  bool isWithinArenaReach(uint64_t word) const;
  /// The allocations that the aligned words of a kernel's parameters may point into. Only speed may depend on it.
  struct Footprint {
    uint64_t bytes = 0;
    uint64_t bytesInLarge = 0;  ///< Without those of up to a slab, in which allocators keep many small arrays.
    bool isFar = false;         ///< One of them is not within that reach.
  };
  Footprint footprintOf(std::span<const std::byte> parameters) const;
  /// A hash of the contents of all allocations in the arena.
  std::string digest() const;
  /// Whether kernels may reach memory that is outside the arena, or that another process can change.
  bool isShared() const;

  // Virtual memory management. Sizes and addresses are multiples of kSlabBytes.
  Result<DeviceAddress> reserve(int ordinal, uint64_t bytes, uint64_t alignment, DeviceAddress wanted = {});
  Status unreserve(DeviceAddress address, uint64_t bytes);
  Result<std::shared_ptr<PhysicalMemory>> createPhysical(int ordinal, uint64_t bytes);
  /// Takes a copy of the descriptor.
  Result<std::shared_ptr<PhysicalMemory>> importPhysical(int ordinal, int file);
  /// Maps all of it, with no access.
  Status map(DeviceAddress address, std::shared_ptr<PhysicalMemory> physical);
  /// The range may cover several whole mappings, and gaps.
  Status unmap(DeviceAddress address, uint64_t bytes);
  /// For the mapping that starts there. The system's page protection holds kernels to it, and host code to `ofHost`.
  Status setAccess(DeviceAddress address, Access ofDevices, Access ofHost);
  /// The start, as the CPU finds it, and the size of the reserved range that holds the byte.
  std::optional<std::pair<uint64_t, uint64_t>> reservationAt(DeviceAddress address) const;
  std::shared_ptr<PhysicalMemory> physicalAt(DeviceAddress address) const;

  /// Moves the allocation's slabs to shared memory. No work may be running.
  Result<IpcHandle> exportIpc(DeviceAddress address);
  Result<DeviceAddress> openIpc(const Device& owner, const IpcHandle& handle);

  const Arena& arena() const { return *arena_; }

 private:
  struct State;

  std::unique_ptr<Arena> arena_;
  std::unique_ptr<State> state_;
};

}  // namespace heddle::device
