#include "device/execute/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "device/code/module.h"
#include "device/device.h"
#include "device/execute/block_loop.h"
#include "device/execute/block_memory.h"
#include "device/queue/scheduler.h"
#include "os/machine.h"
#include "ptx/layout.h"
#include "support/symbols.h"

namespace heddle::device {
namespace {

/// A launch with fewer threads is not worth a look at its arguments.
constexpr uint64_t kStreamingThreads = 8192;

/// The stack limit counts a GPU's frames, and PTX that ptxas has not optimised needs larger ones.
constexpr uint64_t kStackFactor = 4;

/// Cooperative groups keep the workspace's size in its first word, and their barrier in the second.
constexpr uint32_t kWorkspaceBytes = 64;

constexpr abi::Extent kOneBlock = {1, 1, 1};

uint64_t nextGridId() {
  static constinit std::atomic<uint64_t> last = 0;
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

/// Many chunks for each thread, so that uneven blocks balance. A brief launch has few, since each costs a little.
uint64_t largestChunkOf(uint64_t blocks, uint64_t seats, bool isBrief) {
  return seats == 1 ? blocks : std::max<uint64_t>(1, blocks / (seats * (isBrief ? 2 : 16)));
}

}  // namespace

LaunchTask::LaunchTask(Device& device, Function& function, Version& version, const LaunchShape& shape)
    : Task(Kind::Compute),
      device_(device),
      function_(function),
      version_(version),
      blocks_(uint64_t{shape.grid.x} * shape.grid.y * shape.grid.z / threadsOf(shape.cluster.value_or(kOneBlock))),
      isBrief_(version.wasBrief.load(std::memory_order_relaxed)),
      isCooperative_(shape.cooperative) {
  const Arena& arena = device.memory().arena();
  const abi::Extent cluster = shape.cluster.value_or(kOneBlock);
  const uint32_t windowBytes = abi::sharedWindowBytes(function.facts().staticSharedBytes, shape.dynamicSharedBytes);
  launch_ = {.host = BlockRunner::host(),
             .grid = shape.grid,
             .block = shape.block,
             .cluster = cluster,
             .isExplicitCluster = shape.cluster ? 1U : 0U,
             .variables = function.variableAddresses(),
             .arenaBase = arena.base(),
             .arenaBytes = arena.bytes(),
             .deviceBit = device.deviceBits() | device.memory().hostViewBit(),
             .gridId = nextGridId(),
             .dynamicSharedBytes = shape.dynamicSharedBytes,
             .sharedWindowBytes = windowBytes,
             .clusterWindowBytes = (threadsOf(cluster) - 1) * abi::kClusterStride + windowBytes,
             .stackBytes = static_cast<uint32_t>(kStackFactor * device.limit(Limit::StackBytes)),
             .multiprocessors = device.model().multiprocessors,
             .arenaBytesNow = arena.bytesNow()};
  largestChunk_ = largestChunkOf(blocks_, device.platform().scheduler().seats(), isBrief_);
  looksBrief_ = isBrief_;
}

LaunchTask::~LaunchTask() = default;

Status LaunchTask::prepare(const Arguments& arguments) {
  const uint32_t bytes = function_.facts().parameterBytes;
  if (bytes > sizeof parameters_) largeParameters_ = std::make_unique<Word[]>(bytes / sizeof(Word) + 1);
  auto* parameters = reinterpret_cast<std::byte*>(largeParameters_ != nullptr ? largeParameters_.get() : parameters_);
  HEDDLE_TRY(function_.pack(arguments, parameters));
  launch_.parameters = parameters;
  HEDDLE_LET(code, version_.codeFor(workload()));
  code_ = code;

  if (blocks_ >= kStreamingThreads / workload().threadsInBlock) {
    static const uint64_t cacheBytes = os::cacheBytes();
    const Memory::Footprint footprint = device_.memory().footprintOf({parameters, bytes});
    launch_.exceedsCache = footprint.bytes > cacheBytes ? 1 : 0;
    launch_.isLarge = 1;
  }
  if (!isCooperative_) return {};

  auto workspace = device_.memory().allocateInternal(device_.ordinal(), MemoryKind::Device, kWorkspaceBytes);
  if (!workspace) return workspace.error();
  workspace_ = std::move(*workspace);
  std::memcpy(Arena::locate(workspace_->address), &kWorkspaceBytes, sizeof kWorkspaceBytes);
  launch_.gridWorkspace = workspace_->address.value();
  launch_.arenaBytes = device_.memory().arena().bytes();
  return {};
}

Workload LaunchTask::workload() const {
  return {{launch_.parameters, function_.facts().parameterBytes},
          blocks_,
          threadsOf(launch_.block) * threadsOf(launch_.cluster),
          isCooperative_};
}

void LaunchTask::run(Seat& seat) { BlockLoop(*this, seat).run(); }

uint64_t LaunchTask::openings() const {
  if (observer_ != nullptr && !observer_->admitsHelpers()) return 0;
  // The first block belongs to the thread that started the launch.
  const uint64_t next = std::max<uint64_t>(nextBlock_.load(std::memory_order_relaxed), 1);
  return next < blocks_ && hasRoom() ? blocks_ - next : 0;
}

BlockRange LaunchTask::claim() {
  const uint64_t seen = nextBlock_.load(std::memory_order_relaxed);
  if (seen >= blocks_) return {};
  uint64_t count = largestChunk_;
  if (isCooperative_ || version_.hasParked.load(std::memory_order_relaxed)) {
    // Blocks that wait for their neighbours would make each chunk wait for the whole of the one before.
    count = 1;
  } else if (!isBrief_ && count < blocks_) {
    // Chunks shrink towards the end, so that the threads finish together.
    count = std::clamp<uint64_t>((blocks_ - seen) / (2 * device_.platform().scheduler().seats()), 1, count);
  }
  const uint64_t first = nextBlock_.fetch_add(count, std::memory_order_relaxed);
  return {first, std::min(first + count, blocks_)};
}

bool LaunchTask::hasRoom() const {
  const uint32_t parked = parkedBlocks_.load(std::memory_order_acquire);
  return parked == 0 || parked < residency_.load(std::memory_order_relaxed);
}

std::byte* LaunchTask::translate(uint64_t address, uint32_t bytes) {
  const Memory& memory = device_.memory();
  const DeviceAddress start(address);
  // The arena may have grown since the launch was queued.
  if (memory.arena().contains(start)) {
    const bool isAllowed = (address & Arena::kDeviceBits & ~launch_.deviceBit) == 0;
    return isAllowed && memory.arena().contains(start + (bytes - 1)) ? Arena::locate(start) : nullptr;
  }
  return memory.isRegistered(start, bytes) ? static_cast<std::byte*>(start.pointer()) : nullptr;
}

Numerics LaunchTask::numerics() const { return device_.platform().settings().numerics; }

std::string LaunchTask::nameShared(uint32_t offset) const {
  const KernelSource& source = function_.source();
  const Result<ptx::KernelLayout> layout = ptx::layOut(source.slice.module, source.kernel());
  std::string name;
  for (const ptx::SharedSlot& slot : layout ? layout->shared : std::vector<ptx::SharedSlot>()) {
    if (slot.offset > offset) break;
    const std::string symbol(source.slice.module.variables[slot.variable].name);
    const std::string whole = signatureOf(symbol).value_or(symbol);
    name = fmt::format("at byte {} of `{}`", offset - slot.offset, whole.substr(whole.find_last_of(':') + 1));
  }
  return name;
}

bool LaunchTask::failWith(Error error) {
  error.message = fmt::format("kernel {}: {}", function_.displayName(), error.message);
  device_.fail(std::move(error));
  return false;
}

}  // namespace heddle::device
