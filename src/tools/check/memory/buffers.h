// The allocations of the process, living and freed, with what the checker knows of each.
#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "device/memory/memory.h"
#include "tools/check/races/cell.h"
#include "tools/check/streams/family.h"
#include "tools/findings/finding.h"

namespace heddle::check {

/// The uses of a buffer in one stream, or one branch of a graph.
struct UseList {
  std::list<Use> all;  ///< In the stream's order.
  /// The latest with this usage, first byte and end, which a repetition replaces.
  std::map<std::tuple<Usage, Stage, uint64_t, uint64_t>, std::list<Use>::iterator> latest;
  FamilyUses family;
};

struct Buffer {
  Buffer(const device::Allocation& allocation, bool startsWritten);

  uint64_t address() const { return allocation.address.value(); }
  uint64_t bytes() const { return allocation.bytes; }
  /// Managed or pinned.
  bool isForHost() const {
    return allocation.kind == device::MemoryKind::Managed || allocation.kind == device::MemoryKind::Pinned;
  }
  /// Whether the host reaches it through pages that can be protected.
  bool hasHostView() const;
  /// A copy of `object`.
  findings::Object described();

  const device::Allocation allocation;
  std::atomic<bool> isFreed = false;
  /// Kernels' `malloc` cuts its blocks from it.
  std::atomic<bool> isHeap = false;

  /// Guards the rest. Kernels keep pointers into `written` and `cells`, and use them without it.
  std::mutex mutex;
  findings::Object object;
  /// The program is to free it, and has not tried.
  bool mayLeak = false;
  /// False if it is heddle's, or older than the check.
  bool isProgramsOwn = true;
  WrittenBytes written;
  uint32_t widestStore = 0;
  std::shared_ptr<const Work> lastWriter;
  CellArrays cells;
  uint32_t generation = 0;
  /// Launches that hold such pointers.
  uint32_t kernels = 0;

  // These two are guarded by StreamRaces.
  /// Those that the host has not waited for, by Work::stream.
  std::map<size_t, UseList> uses;
  /// For each page of the host's view, the ways in which the host may not use it. Empty if all are open.
  std::vector<uint8_t> closedPages;
};

using BufferPointer = std::shared_ptr<Buffer>;

/// Addresses may have a device's bit or not. Every method may be called from any thread.
class Buffers {
 public:
  /// Forgets the freed buffers that it overlaps.
  void add(BufferPointer buffer);
  /// Marks the living buffer that starts there as freed, and gives it.
  BufferPointer markFreed(uint64_t address);

  /// The buffer that holds the address. Within the heap, that is a block.
  BufferPointer holding(uint64_t address);
  /// The same, or else the one that an access there has most likely strayed from.
  BufferPointer nearest(uint64_t address);
  std::vector<BufferPointer> all();

  /// Where the CPU finds an address.
  static uint64_t located(uint64_t address);

 private:
  using Map = std::map<uint64_t, BufferPointer>;

  static BufferPointer find(const Map& map, uint64_t address, uint64_t reach);
  BufferPointer find(uint64_t address, uint64_t reach);

  std::mutex mutex_;
  Map allocations_;
  Map heapBlocks_;
};

}  // namespace heddle::check
