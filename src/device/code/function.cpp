#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "abi/result.h"
#include "device/code/kernel_cache.h"
#include "device/code/module.h"
#include "device/device.h"
#include "device/observe/observer.h"
#include "device/queue/scheduler.h"
#include "support/symbols.h"

namespace heddle::device {
namespace {

bool isSame(abi::Extent a, abi::Extent b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

bool liesWithin(abi::Extent size, abi::Extent most) {
  return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z;
}

bool maySpecialise(const LaunchShape& shape) {
  return uint64_t{shape.grid.x} * shape.block.x <= abi::kMostThreadsAlongX;
}

Variant variantFor(Device& device) { return {observerNeeds().probes, device.memory().reachesAnywhere() ? 1U : 0U}; }

std::string textOf(abi::Extent size) { return fmt::format("({},{},{})", size.x, size.y, size.z); }

template <class... Values>
Error badLaunch(fmt::format_string<Values...> format, Values&&... values) {
  return failure(CUDA_ERROR_INVALID_VALUE, fmt::format(format, std::forward<Values>(values)...));
}

/// "void ns::add<float>(float*, int)" becomes "ns::add<float>".
std::string withoutSignature(std::string name) {
  size_t end = name.size();
  for (int depth = 0; end > 0 && name.ends_with(')');) {
    --end;
    depth += (name[end] == ')') - (name[end] == '(');
    if (depth == 0) break;
  }
  name.resize(end);
  return name.starts_with("void ") ? name.substr(5) : name;
}

}  // namespace

/// Launches read these without a lock, so each is written before the count or pointer that shows it.
struct Function::Versions {
  struct ForBlock {
    abi::Extent block;
    CompiledKernel* kernel;
  };

  CompiledKernel* find(const LaunchShape& shape) const {
    for (const ForBlock& version : std::span(special.data(), count.load(std::memory_order_acquire))) {
      if (isSame(version.block, shape.block) && maySpecialise(shape)) return version.kernel;
    }
    return general.load(std::memory_order_acquire);
  }

  std::array<ForBlock, 6> special = {};
  std::atomic<size_t> count = 0;
  std::atomic<CompiledKernel*> general = nullptr;

  std::atomic<Variant> variant = Variant();  // That of all the versions above.

  std::mutex mutex;
  std::optional<Error> error;  // One that another try would only repeat.
};

Function::Function(Module& module, KernelFacts facts)
    : module_(module), facts_(std::move(facts)), versions_(std::make_unique<Versions>()) {
  const uint32_t most = module.device().model().sharedBytesPerBlock;
  maxDynamicSharedBytes_ = most - std::min(most, facts_.staticSharedBytes);
}

Function::~Function() = default;

std::string Function::displayName() const {
  const std::optional<std::string> signature = signatureOf(withoutUniqueSuffix(facts_.name));
  return signature ? withoutSignature(*signature) : facts_.name;
}

Status Function::setMaxDynamicSharedBytes(uint64_t bytes) {
  const uint32_t most = module_.device().model().sharedBytesPerBlockOptIn;
  if (bytes > most || bytes + facts_.staticSharedBytes > most) {
    return badLaunch("a block has at most {} bytes of shared memory, static and dynamic together", most);
  }
  maxDynamicSharedBytes_.store(bytes, std::memory_order_relaxed);
  return {};
}

Occupancy Function::occupancy(uint32_t threads, uint64_t dynamicSharedBytes) const {
  if (dynamicSharedBytes > maxDynamicSharedBytes()) return {0, Occupancy::Limiter::SharedMemory};
  return device::occupancy(module_.device().model(),
                           {threads, facts_.registers, facts_.staticSharedBytes + dynamicSharedBytes});
}

Status Function::check(const LaunchShape& shape) const {
  const Model& model = module_.device().model();
  if (facts_.refusal) return *facts_.refusal;
  if (!liesWithin(shape.grid, model.maxGrid)) {
    return badLaunch("the grid {} is not between (1,1,1) and {}", textOf(shape.grid), textOf(model.maxGrid));
  }
  if (!liesWithin(shape.block, model.maxBlock)) {
    return badLaunch("the block {} is not between (1,1,1) and {}", textOf(shape.block), textOf(model.maxBlock));
  }
  const uint32_t threads = shape.block.x * shape.block.y * shape.block.z;
  if (threads > facts_.maxThreads) {
    return badLaunch("the block has {} threads, and kernel {} takes at most {}", threads, displayName(),
                     facts_.maxThreads);
  }
  if (facts_.requiredBlock.x != 0 && !isSame(shape.block, facts_.requiredBlock)) {
    return badLaunch("kernel {} needs a block of {}", displayName(), textOf(facts_.requiredBlock));
  }
  if (shape.dynamicSharedBytes > maxDynamicSharedBytes()) {
    return badLaunch(
        "kernel {} takes at most {} bytes of dynamic shared memory, not {}; cudaFuncSetAttribute raises that",
        displayName(), maxDynamicSharedBytes(), shape.dynamicSharedBytes);
  }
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
    if (arguments.packed.size() < facts_.parameterBytes) {
      return badLaunch("kernel {} takes {} bytes of arguments, not {}", displayName(), facts_.parameterBytes,
                       arguments.packed.size());
    }
    std::copy_n(arguments.packed.data(), facts_.parameterBytes, to);
    return {};
  }
  void* const* from = arguments.pointers;
  for (const Parameter& parameter : facts_.parameters) {
    if (*from == nullptr) return badLaunch("the pointer to argument {} is null", from - arguments.pointers);
    std::memcpy(to + parameter.offset, *from++, parameter.bytes);
  }
  return {};
}

Result<CompiledKernel*> Function::compiledFor(const LaunchShape& shape) {
  CompiledKernel* kernel = versions_->find(shape);
  if (kernel != nullptr && versions_->variant.load() == variantFor(module_.device())) return kernel;
  return addVersion(shape);
}

Result<CompiledKernel*> Function::addVersion(const LaunchShape& shape) {
  Versions& versions = *versions_;
  const std::lock_guard lock(versions.mutex);
  if (const Variant variant = variantFor(module_.device()); variant != versions.variant.load()) {
    versions.count = 0;
    versions.general = nullptr;
    versions.variant = variant;
  }
  if (CompiledKernel* kernel = versions.find(shape)) return kernel;
  if (versions.error) return *versions.error;

  Platform& platform = module_.device().platform();
  platform.scheduler().pauseClockIfIdle();
  const bool specialises =
      maySpecialise(shape) && versions.count < versions.special.size() && platform.settings().tier != "thread";
  auto kernel = platform.cache().get(*this, specialises ? std::optional(shape.block) : std::nullopt, versions.variant);
  if (!kernel) {
    if (kernel.error().code == CUDA_ERROR_INVALID_PTX) versions.error = kernel.error();
  } else if (!specialises || (*kernel)->code->form == abi::Form::Threads) {
    versions.general = *kernel;
  } else {
    versions.special[versions.count] = {shape.block, *kernel};
    ++versions.count;
  }
  return kernel;
}

}  // namespace heddle::device
