// The memory of a graph's allocation nodes.
#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <span>

#include "api/driver/graph/graph.h"
#include "device/memory/memory.h"
#include "device/queue/stream.h"

namespace heddle::driver {

/// The operation of a node that is about to be added to `graph`, after these nodes. It takes over a block that one of
/// their ancestors frees, if there is one of about the right size.
Result<GraphAllocation> planAllocation(const CUDA_MEM_ALLOC_NODE_PARAMS& request, const Graph& graph,
                                       std::span<const CUgraphNode> after);

/// Addresses that stay reserved while a graph refers to them or they are live. They are live from the launch of an
/// allocation node until a free, in a graph or outside.
///
/// As on a GPU, all graphs of a device share one footprint of memory, which grows to the most that is live at once and
/// shrinks only at `trim`. A block that is not in use keeps its pages until another needs the room.
class GraphMemory : public std::enable_shared_from_this<GraphMemory> {
 public:
  explicit GraphMemory(std::shared_ptr<const device::Allocation> block) : block_(std::move(block)) {}
  GraphMemory(const GraphMemory&) = delete;
  ~GraphMemory();

  static Result<std::shared_ptr<GraphMemory>> create(CUdevice home, uint64_t bytes);
  /// Null if no allocation node gave this address.
  static std::shared_ptr<GraphMemory> at(CUdeviceptr address);

  static Status attribute(CUdevice ordinal, CUgraphMem_attribute attribute, void* value);
  static Status setAttribute(CUdevice ordinal, CUgraphMem_attribute attribute, const void* value);
  static Status trim(CUdevice ordinal);

  const device::Allocation& block() const { return *block_; }
  bool isLive() const;
  Status beginUse(device::Queue& queue);
  /// Work that is in `queue` by now may still use the memory. Null if there is no such work.
  Status endUse(device::Queue* queue);

 private:
  struct Footprint;
  struct All;

  Footprint& footprint() const;
  /// In stream order, and under the lock.
  void occupy();
  void vacate();

  std::shared_ptr<const device::Allocation> block_;
  std::shared_ptr<GraphMemory> self_;  // While it is live.
  bool isOccupied_ = false;
  std::optional<std::list<GraphMemory*>::iterator> placeAmongIdle_;
};

}  // namespace heddle::driver
