#include "api/driver/graph/graph_memory.h"

#include <array>
#include <map>
#include <mutex>
#include <tuple>

#include "api/driver/memory/pool.h"
#include "device/observe/observer.h"

namespace heddle::driver {

struct GraphMemory::Footprint {
  uint64_t bytes() const { return granules.size() * kPoolGranuleBytes; }

  Status cover(int ordinal, uint64_t needed) {
    for (const size_t before = granules.size(); bytes() < needed;) {
      const Result<std::shared_ptr<void>> granule = memory().charge(ordinal, kPoolGranuleBytes);
      if (!granule) granules.resize(before);
      HEDDLE_TRY(granule);
      granules.push_back(*granule);
    }
    for (Gauge& gauge : gauges) gauge.add(bytes() - gauge.now);
    return {};
  }

  void evictIdle() {
    while (!idle.empty() && occupiedBytes + idleBytes > bytes()) {
      const device::Allocation& block = idle.front()->block();
      forgetIdle(*idle.front());
      device::Arena::clear(DeviceAddress(device::Arena::locate(block.address)).value(),
                           device::roundUp(block.bytes, device::kSlabBytes));
    }
  }

  void forgetIdle(GraphMemory& memory) {
    if (!memory.placeAmongIdle_) return;
    idle.erase(*std::exchange(memory.placeAmongIdle_, std::nullopt));
    idleBytes -= memory.block().bytes;
  }

  std::vector<std::shared_ptr<void>> granules;
  /// CUDA's "used" and "reserved". Both show the footprint, but each has its own peak.
  std::array<Gauge, 2> gauges;
  uint64_t liveBytes = 0;      // As the host has queued the work.
  uint64_t occupiedBytes = 0;  // As far as the streams have come.
  uint64_t idleBytes = 0;
  std::list<GraphMemory*> idle;  // Those that still have their pages, longest idle first.
};

struct GraphMemory::All {
  std::mutex mutex;
  std::map<CUdeviceptr, std::weak_ptr<GraphMemory>> byAddress;
  std::array<Footprint, device::kMaxDevices> footprints;
};

namespace {

size_t gaugeOf(CUgraphMem_attribute attribute) {
  return attribute == CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT || attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ? 0 : 1;
}

bool isPeak(CUgraphMem_attribute attribute) {
  return attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH || attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH;
}

}  // namespace

Result<GraphAllocation> planAllocation(const CUDA_MEM_ALLOC_NODE_PARAMS& request, const Graph& graph,
                                       std::span<const CUgraphNode> after) {
  const CUmemPoolProps& properties = request.poolProps;
  if (properties.allocType != CU_MEM_ALLOCATION_TYPE_PINNED || properties.handleTypes != CU_MEM_HANDLE_TYPE_NONE ||
      properties.location.type != CU_MEM_LOCATION_TYPE_DEVICE) {
    return invalidValue("a graph's memory is pinned, on a device, and not for export");
  }
  if (request.bytesize == 0) return invalidValue("the size is 0 bytes");
  if (request.accessDescCount != 0) HEDDLE_NEED(request.accessDescs);
  if (!after.empty() && after.data() == nullptr) return nullArgument("the list of dependencies");
  HEDDLE_LET(home, deviceAt(properties.location));
  const std::span accesses(request.accessDescs, request.accessDescCount);
  for (const CUmemAccessDesc& access : accesses) {
    HEDDLE_LET(user, deviceAt(access.location));
    if (user >= 0) Context::shareMemory(home, user);
  }

  GraphAllocation allocation = {nullptr, request,
                                std::make_shared<std::vector<CUmemAccessDesc>>(accesses.begin(), accesses.end())};
  // A block is live as a whole. To the checker, a block's end should be that of the allocation.
  const uint64_t most = device::observerNeeds().isolation ? request.bytesize : 2 * request.bytesize;
  allocation.memory = graph.freedBefore(after, [&](const GraphMemory& freed) {
    return freed.block().ordinal == home && freed.block().bytes >= request.bytesize && freed.block().bytes <= most;
  });
  if (allocation.memory == nullptr) {
    HEDDLE_LET(created, GraphMemory::create(home, request.bytesize));
    allocation.memory = created;
  }
  allocation.request.accessDescs = allocation.accesses->data();
  allocation.request.dptr = allocation.memory->block().address.value();
  return allocation;
}

GraphMemory::~GraphMemory() {
  auto& all = immortal<All>();
  const std::scoped_lock lock(all.mutex);
  all.byAddress.erase(block_->address.value());
  vacate();
  footprint().forgetIdle(*this);
}

GraphMemory::Footprint& GraphMemory::footprint() const { return immortal<All>().footprints[block_->ordinal]; }

Result<std::shared_ptr<GraphMemory>> GraphMemory::create(CUdevice home, uint64_t bytes) {
  // Small blocks share slabs, whose pages cannot be taken from one of them.
  HEDDLE_LET(block, bytes < device::kSlabBytes / 2 ? memory().allocateInternal(home, device::MemoryKind::Device, bytes)
                                                   : memory().allocateUncharged(home, bytes));
  const auto created = std::make_shared<GraphMemory>(block);
  auto& all = immortal<All>();
  const std::scoped_lock lock(all.mutex);
  all.byAddress[block->address.value()] = created;
  return created;
}

std::shared_ptr<GraphMemory> GraphMemory::at(CUdeviceptr address) {
  auto& all = immortal<All>();
  const std::scoped_lock lock(all.mutex);
  const auto found = all.byAddress.find(address);
  return found != all.byAddress.end() ? found->second.lock() : nullptr;
}

Status GraphMemory::attribute(CUdevice ordinal, CUgraphMem_attribute attribute, void* value) {
  HEDDLE_TRY(checkDevice(ordinal));
  if (attribute > CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH) return invalidValue("there is no such attribute");
  auto& all = immortal<All>();
  const std::scoped_lock lock(all.mutex);
  const Gauge& gauge = all.footprints[ordinal].gauges[gaugeOf(attribute)];
  return answerAs<cuuint64_t>(value, isPeak(attribute) ? gauge.peak : gauge.now);
}

Status GraphMemory::setAttribute(CUdevice ordinal, CUgraphMem_attribute attribute, const void* value) {
  HEDDLE_TRY(checkDevice(ordinal));
  HEDDLE_NEED(value);
  if (!isPeak(attribute)) return invalidValue("the attribute cannot be set");
  auto& all = immortal<All>();
  const std::scoped_lock lock(all.mutex);
  return all.footprints[ordinal].gauges[gaugeOf(attribute)].resetPeak(value);
}

Status GraphMemory::trim(CUdevice ordinal) {
  HEDDLE_TRY(checkDevice(ordinal));
  auto& all = immortal<All>();
  const std::scoped_lock lock(all.mutex);
  Footprint& footprint = all.footprints[ordinal];
  const uint64_t needed = std::max(footprint.liveBytes, footprint.occupiedBytes);
  while (footprint.bytes() >= needed + kPoolGranuleBytes) footprint.granules.pop_back();
  for (Gauge& gauge : footprint.gauges) gauge.now = footprint.bytes();
  footprint.evictIdle();
  return {};
}

bool GraphMemory::isLive() const {
  const std::scoped_lock lock(immortal<All>().mutex);
  return self_ != nullptr;
}

Status GraphMemory::beginUse(device::Queue& queue) {
  std::unique_lock lock(immortal<All>().mutex);
  if (self_ != nullptr) return {};
  HEDDLE_TRY(footprint().cover(block_->ordinal, footprint().liveBytes + block_->bytes));
  footprint().liveBytes += block_->bytes;
  self_ = shared_from_this();
  lock.unlock();
  queue.call([self = shared_from_this()] {
    const std::scoped_lock inOrder(immortal<All>().mutex);
    self->occupy();
  });
  return {};
}

Status GraphMemory::endUse(device::Queue* queue) {
  const std::shared_ptr<GraphMemory> self = shared_from_this();
  std::unique_lock lock(immortal<All>().mutex);
  if (!self_) return invalidValue("the graph's allocation is freed already, or its graph has not been launched");
  footprint().liveBytes -= block_->bytes;
  self_ = nullptr;
  lock.unlock();
  const auto finish = [self] {
    const std::scoped_lock inOrder(immortal<All>().mutex);
    self->vacate();
  };
  queue != nullptr ? queue->call(finish) : finish();
  return {};
}

void GraphMemory::occupy() {
  if (std::exchange(isOccupied_, true)) return;
  footprint().forgetIdle(*this);
  footprint().occupiedBytes += block_->bytes;
  // Graphs in different streams may turn out to run side by side, and it is too late to refuse one.
  std::ignore = footprint().cover(block_->ordinal, footprint().occupiedBytes);
  footprint().evictIdle();
}

void GraphMemory::vacate() {
  if (!std::exchange(isOccupied_, false)) return;
  footprint().occupiedBytes -= block_->bytes;
  // If it is live, a launch that may be under way has allocated it again.
  if (block_->isCharged || self_ != nullptr) return;
  placeAmongIdle_ = footprint().idle.insert(footprint().idle.end(), this);
  footprint().idleBytes += block_->bytes;
}

}  // namespace heddle::driver
