// The memory of a graph's allocation nodes.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "api/driver/core/errors.h"
#include "device/memory/memory.h"
#include "device/queue/stream.h"

namespace heddle::driver {

/// Its address is fixed when the node is made, and stays reserved while a graph refers to it or it is live. It is live
/// from the launch of its allocation node until a free, in a graph or outside.
class GraphMemory : public std::enable_shared_from_this<GraphMemory> {
 public:
  GraphMemory(const CUDA_MEM_ALLOC_NODE_PARAMS& request, std::shared_ptr<const device::Allocation> block);
  GraphMemory(const GraphMemory&) = delete;
  ~GraphMemory();

  static Result<std::shared_ptr<GraphMemory>> create(const CUDA_MEM_ALLOC_NODE_PARAMS& request);
  /// Null if no allocation node gave this address.
  static std::shared_ptr<GraphMemory> at(CUdeviceptr address);

  static Status attribute(CUdevice ordinal, CUgraphMem_attribute attribute, void* value);
  static Status setAttribute(CUdevice ordinal, CUgraphMem_attribute attribute, const void* value);

  /// With the address filled in.
  const CUDA_MEM_ALLOC_NODE_PARAMS& request() const { return request_; }
  bool isLive() const;
  void beginUse();
  /// Work that is in `queue` by now may still use the memory.
  Status endUse(device::Queue& queue);

 private:
  CUDA_MEM_ALLOC_NODE_PARAMS request_;
  std::vector<CUmemAccessDesc> access_;
  std::shared_ptr<const device::Allocation> block_;
  std::shared_ptr<GraphMemory> self_;  // While it is live.
};

}  // namespace heddle::driver
