// The bookkeeping that memory.cpp, virtual_memory.cpp and ipc.cpp share.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "device/memory/isolation.h"
#include "device/memory/memory.h"
#include "device/memory/slabs.h"
#include "device/settings.h"
#include "os/memory_file.h"

namespace heddle::device {

/// Allocations are keyed by where the CPU finds them.
struct Memory::State {
  State(const Settings& settings, Arena& arena)
      : model(*settings.model), arena(arena), slabs(arena), isolation(settings, arena, slabs) {}

  uint64_t keyOf(DeviceAddress address) const {
    return arena.contains(address) ? address.value() & ~Arena::kDeviceBits : address.value();
  }
  const Allocation* holding(DeviceAddress address) const;
  bool overlapsAny(uint64_t start, uint64_t bytes) const;

  Result<Allocation> allocate(Allocation wanted);
  /// Every allocation of every kind begins with `add` and ends with `remove`.
  const Allocation& add(Allocation allocation);
  void remove(Allocation allocation);
  /// Removes the allocation when the last copy of the pointer goes.
  std::shared_ptr<const Allocation> owned(const Allocation& allocation);

  /// Whether a 32-bit offset may wrap within it.
  bool isHuge(const Allocation& allocation) const;
  Error outOfMemory(uint64_t bytes, int ordinal) const;

  const Model& model;
  Arena& arena;

  // Recursive, because removing a mapping may free its physical memory.
  mutable std::recursive_mutex mutex;
  Slabs slabs;
  Isolation isolation;
  std::map<uint64_t, Allocation> allocations;
  std::map<uint64_t, uint64_t> reservations;
  std::set<uint64_t> hostViews;  // The mappings that host code finds at their device address.
  std::map<uint64_t, std::shared_ptr<PhysicalMemory>> files;  // By the first slab that shows each.
  std::array<uint64_t, kMaxDevices> deviceBytes = {};
  uint64_t nextId = 1;

  std::atomic<uint64_t> allocatedBytes = 0;
  std::atomic<bool> hasHadHuge = false;
  std::atomic<uint64_t> lowestRegistered = UINT64_MAX;
  std::atomic<uint64_t> unregistrations = 0;
  std::atomic<bool> isShared = false;
};

inline os::Descriptor createMemoryFile(uint64_t bytes) { return os::createMemoryFile("heddle-device-memory", bytes); }

/// Closes `file` when the last pointer goes.
std::shared_ptr<PhysicalMemory> adoptFile(int file, uint64_t bytes, int ordinal);

}  // namespace heddle::device
