#include "api/driver/graph/graph_memory.h"

#include <array>
#include <map>
#include <mutex>

#include "api/driver/memory/pool.h"

namespace heddle::driver {
namespace {

struct GraphMemories {
  std::mutex mutex;
  std::map<CUdeviceptr, std::weak_ptr<GraphMemory>> byAddress;
  std::array<Gauge, device::kMaxDevices> used, reserved;
};

bool isAboutUse(CUgraphMem_attribute attribute) { return attribute <= CU_GRAPH_MEM_ATTR_USED_MEM_HIGH; }

bool isPeak(CUgraphMem_attribute attribute) {
  return attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH || attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH;
}

}  // namespace

GraphMemory::GraphMemory(const CUDA_MEM_ALLOC_NODE_PARAMS& request, std::shared_ptr<const device::Allocation> block)
    : request_(request),
      access_(request.accessDescs, request.accessDescs + request.accessDescCount),
      block_(std::move(block)) {
  request_.accessDescs = access_.data();
  request_.dptr = block_->address.value();
}

GraphMemory::~GraphMemory() {
  auto& all = immortal<GraphMemories>();
  const std::scoped_lock lock(all.mutex);
  all.byAddress.erase(request_.dptr);
  all.reserved[block_->ordinal].subtract(block_->bytes);
}

Result<std::shared_ptr<GraphMemory>> GraphMemory::create(const CUDA_MEM_ALLOC_NODE_PARAMS& request) {
  const CUmemPoolProps& properties = request.poolProps;
  if (properties.allocType != CU_MEM_ALLOCATION_TYPE_PINNED || properties.handleTypes != CU_MEM_HANDLE_TYPE_NONE ||
      properties.location.type != CU_MEM_LOCATION_TYPE_DEVICE) {
    return invalidValue("a graph's memory is pinned, on a device, and not for export");
  }
  if (request.bytesize == 0) return invalidValue("the size is 0 bytes");
  if (request.accessDescCount != 0) HEDDLE_NEED(request.accessDescs);
  HEDDLE_LET(home, deviceAt(properties.location));
  for (const CUmemAccessDesc& access : std::span(request.accessDescs, request.accessDescCount)) {
    HEDDLE_LET(user, deviceAt(access.location));
    if (user >= 0) Context::shareMemory(home, user);
  }
  HEDDLE_LET(block, memory().allocateInternal(home, device::MemoryKind::Device, request.bytesize));
  const auto created = std::make_shared<GraphMemory>(request, block);
  auto& all = immortal<GraphMemories>();
  const std::scoped_lock lock(all.mutex);
  all.byAddress[block->address.value()] = created;
  all.reserved[home].add(block->bytes);
  return created;
}

std::shared_ptr<GraphMemory> GraphMemory::at(CUdeviceptr address) {
  auto& all = immortal<GraphMemories>();
  const std::scoped_lock lock(all.mutex);
  const auto found = all.byAddress.find(address);
  return found != all.byAddress.end() ? found->second.lock() : nullptr;
}

Status GraphMemory::attribute(CUdevice ordinal, CUgraphMem_attribute attribute, void* value) {
  HEDDLE_TRY(checkDevice(ordinal));
  if (attribute > CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH) return invalidValue("there is no such attribute");
  auto& all = immortal<GraphMemories>();
  const std::scoped_lock lock(all.mutex);
  const Gauge& gauge = (isAboutUse(attribute) ? all.used : all.reserved)[ordinal];
  return answerAs<cuuint64_t>(value, isPeak(attribute) ? gauge.peak : gauge.now);
}

Status GraphMemory::setAttribute(CUdevice ordinal, CUgraphMem_attribute attribute, const void* value) {
  HEDDLE_TRY(checkDevice(ordinal));
  HEDDLE_NEED(value);
  if (!isPeak(attribute)) return invalidValue("the attribute cannot be set");
  auto& all = immortal<GraphMemories>();
  const std::scoped_lock lock(all.mutex);
  return (isAboutUse(attribute) ? all.used : all.reserved)[ordinal].resetPeak(value);
}

bool GraphMemory::isLive() const {
  const std::scoped_lock lock(immortal<GraphMemories>().mutex);
  return self_ != nullptr;
}

void GraphMemory::beginUse() {
  auto& all = immortal<GraphMemories>();
  const std::scoped_lock lock(all.mutex);
  if (!std::exchange(self_, shared_from_this())) all.used[block_->ordinal].add(block_->bytes);
}

Status GraphMemory::endUse(device::Queue& queue) {
  auto& all = immortal<GraphMemories>();
  std::unique_lock lock(all.mutex);
  if (!self_) return invalidValue("the graph's allocation is freed already, or its graph has not been launched");
  all.used[block_->ordinal].subtract(block_->bytes);
  std::shared_ptr<GraphMemory> self = std::move(self_);
  lock.unlock();
  queue.call([self = std::move(self)] {});
  return {};
}

}  // namespace heddle::driver
