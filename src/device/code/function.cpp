#include "device/code/function.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "device/code/module.h"
#include "device/code/version.h"
#include "device/device.h"
#include "device/observe/debugger.h"

namespace heddle::device {
namespace {

bool liesWithin(abi::Extent size, abi::Extent most) {
  return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z;
}

bool maySpecialise(const LaunchShape& shape) {
  return uint64_t{shape.grid.x} * shape.block.x <= abi::kMostThreadsAlongX;
}

std::string textOf(abi::Extent size) { return fmt::format("({},{},{})", size.x, size.y, size.z); }

template <class... Values>
Error badLaunch(fmt::format_string<Values...> format, Values&&... values) {
  return failure(CUDA_ERROR_INVALID_VALUE, fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace

Function::Function(Module& module, std::shared_ptr<const KernelSource> source)
    : module_(module), source_(std::move(source)), maxDynamicSharedBytes_(facts().maxDynamicSharedBytes) {
  for (const std::optional<uint32_t> origin : source_->slice.origins)
    variables_.push_back(origin ? module.addressOf(*origin) : 0);
}

Status Function::setMaxDynamicSharedBytes(uint64_t bytes) {
  const uint32_t most = module_.device().model().sharedBytesPerBlockOptIn;
  if (bytes > most || bytes + facts().staticSharedBytes > most) {
    return badLaunch("a block has at most {} bytes of shared memory, static and dynamic together", most);
  }
  maxDynamicSharedBytes_.store(bytes, std::memory_order_relaxed);
  return {};
}

Occupancy Function::occupancy(uint32_t threads, uint64_t dynamicSharedBytes) const {
  if (dynamicSharedBytes > maxDynamicSharedBytes()) return {0, Occupancy::Limiter::SharedMemory};
  return device::occupancy(module_.device().model(),
                           {threads, facts().registers, facts().staticSharedBytes + dynamicSharedBytes});
}

std::optional<abi::Extent> Function::requiredCluster() const {
  const auto& [x, y, z] = clusterSettings_.size;
  if (facts().requiredCluster || x.load(std::memory_order_relaxed) == 0 || y == 0 || z == 0)
    return facts().requiredCluster;
  return abi::Extent{x, y, z};
}

uint32_t Function::mostClusterBlocks() const {
  constexpr uint32_t kPortable = 8;
  const uint32_t most = module_.device().model().clusterBlocks;
  return clusterSettings_.mayExceedPortableSize ? most : std::min(most, kPortable);
}

LaunchShape Function::completed(LaunchShape shape) const {
  if (!shape.cluster) shape.cluster = requiredCluster();
  if (facts().gridCountsClusters && shape.cluster) {
    shape.grid = {shape.grid.x * shape.cluster->x, shape.grid.y * shape.cluster->y, shape.grid.z * shape.cluster->z};
  }
  return shape;
}

Status Function::checkCluster(const LaunchShape& shape) const {
  const auto bad = [&](const std::string& cause) {
    return failure(CUDA_ERROR_INVALID_CLUSTER_SIZE, fmt::format("kernel {} {}", displayName(), cause));
  };
  if (!shape.cluster) return facts().needsCluster ? bad("needs a launch with clusters") : Status();
  const abi::Extent size = *shape.cluster;
  const uint32_t most =
      facts().maxClusterBlocks != 0 ? std::min(mostClusterBlocks(), facts().maxClusterBlocks) : mostClusterBlocks();
  if (const auto required = requiredCluster(); required && size != *required)
    return bad("needs clusters of " + textOf(*required));
  if (!liesWithin(size, {most, most, most}) || size.x * size.y * size.z > most)
    return bad(fmt::format("takes clusters of 1 to {} blocks on the {}, not {}", most, module_.device().model().name,
                           textOf(size)));
  if (shape.grid.x % size.x != 0 || shape.grid.y % size.y != 0 || shape.grid.z % size.z != 0)
    return bad(fmt::format("has the grid {}, which clusters of {} do not divide", textOf(shape.grid), textOf(size)));
  return {};
}

Result<uint32_t> Function::residentClusters(const LaunchShape& asked) const {
  const LaunchShape shape = completed(asked);
  if (!shape.cluster)
    return failure(CUDA_ERROR_INVALID_CLUSTER_SIZE, "neither the kernel nor the launch gives a cluster's size");
  HEDDLE_TRY(checkCluster(shape));
  const uint32_t blocks =
      occupancy(shape.block.x * shape.block.y * shape.block.z, shape.dynamicSharedBytes).blocksPerMultiprocessor;
  return device::residentClusters(module_.device().model(), blocks,
                                  shape.cluster->x * shape.cluster->y * shape.cluster->z);
}

Status Function::check(const LaunchShape& asked) const {
  const LaunchShape shape = completed(asked);
  const Model& model = module_.device().model();
  if (facts().refusal) return *facts().refusal;
  if (!liesWithin(shape.grid, model.maxGrid)) {
    return badLaunch("the grid {} is not between (1,1,1) and {}", textOf(shape.grid), textOf(model.maxGrid));
  }
  if (!liesWithin(shape.block, model.maxBlock)) {
    return badLaunch("the block {} is not between (1,1,1) and {}", textOf(shape.block), textOf(model.maxBlock));
  }
  const uint32_t threads = shape.block.x * shape.block.y * shape.block.z;
  if (threads > facts().maxThreads) {
    return badLaunch("the block has {} threads, and kernel {} takes at most {}", threads, displayName(),
                     facts().maxThreads);
  }
  if (facts().requiredBlock.x != 0 && shape.block != facts().requiredBlock) {
    return badLaunch("kernel {} needs a block of {}", displayName(), textOf(facts().requiredBlock));
  }
  if (shape.dynamicSharedBytes > maxDynamicSharedBytes()) {
    return badLaunch(
        "kernel {} takes at most {} bytes of dynamic shared memory, not {}; cudaFuncSetAttribute raises that",
        displayName(), maxDynamicSharedBytes(), shape.dynamicSharedBytes);
  }
  HEDDLE_TRY(checkCluster(shape));
  if (!shape.cooperative) return {};
  const uint64_t blocks = uint64_t{shape.grid.x} * shape.grid.y * shape.grid.z;
  const uint64_t resident =
      occupancy(threads, shape.dynamicSharedBytes).blocksPerMultiprocessor * model.multiprocessors;
  if (blocks <= resident) return {};
  return failure(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
                 fmt::format("the grid has {} blocks, and only {} fit at once", blocks, resident));
}

Status Function::pack(const Arguments& arguments, std::byte* to) const {
  if (arguments.pointers == nullptr) {
    if (arguments.packed.data() == nullptr && facts().parameterBytes != 0) {
      return badLaunch("kernel {} takes {} bytes of arguments, and is given none", displayName(),
                       facts().parameterBytes);
    }
    // As on a GPU, a buffer may leave the last arguments out.
    const size_t given = std::min<size_t>(arguments.packed.size(), facts().parameterBytes);
    std::fill(std::copy_n(arguments.packed.data(), given, to), to + facts().parameterBytes, std::byte{0});
    return {};
  }
  void* const* from = arguments.pointers;
  for (const Parameter& parameter : facts().parameters) {
    if (*from == nullptr) return badLaunch("the pointer to argument {} is null", from - arguments.pointers);
    std::memcpy(to + parameter.offset, *from++, parameter.bytes);
  }
  return {};
}

Version& Function::versionFor(const LaunchShape& shape, uint32_t probes) {
  constexpr size_t kMostBlockSizes = 6;
  const Settings& settings = module_.device().platform().settings();
  abi::CodeOptions wanted = {.probes = probes,
                             .tier = settings.tier,
                             .shufflesWarps = settings.shuffle.has_value(),
                             .isForDebugger = isDebugged()};
  if (maySpecialise(shape) && wanted.tier != abi::Tier::Thread && !wanted.isForDebugger) wanted.block = shape.block;
  const auto find = [&]() -> Version* {
    size_t blockSizes = 0;
    Version* general = nullptr;
    for (const Link* link = newest_.load(std::memory_order_acquire); link != nullptr; link = link->next.get()) {
      const abi::CodeOptions& options = link->version->options();
      if (options == wanted) return link->version.get();
      if (options.probes == probes) options.block.x == 0 ? void(general = link->version.get()) : void(++blockSizes);
    }
    if (blockSizes < kMostBlockSizes) return nullptr;
    wanted.block = {};
    return general;
  };
  if (Version* version = find()) return *version;
  const std::lock_guard lock(mutex_);
  if (Version* version = find()) return *version;
  versions_ = std::make_unique<Link>(
      Link{std::make_shared<Version>(module_.device().platform(), source_, wanted), std::move(versions_)});
  newest_.store(versions_.get(), std::memory_order_release);
  return *versions_->version;
}

ptx::LocalObject Function::describe(const abi::ProbeObject& object) const {
  using Kind = abi::ProbeObject::Kind;
  if (object.kind == Kind::Parameter) return {};
  if (object.kind == Kind::Local && object.id < abi::kLiteralLocalIds)
    return ptx::annotatedLocal(*module_.source().index().text, object.id);
  const uint32_t index = object.id % abi::kLiteralLocalIds;
  const std::vector<ptx::Variable>& variables = source_->slice.module.variables;
  return {index < variables.size() ? std::string(variables[index].name) : ""};
}

}  // namespace heddle::device
