#include "device/platform.h"

#include "abi/result.h"
#include "device/code/kernel_cache.h"
#include "device/memory/host_fault.h"
#include "device/memory/texture.h"
#include "device/queue/scheduler.h"
#include "os/library.h"
#include "os/machine.h"
#include "os/this_process.h"

namespace heddle::device {
namespace {

bool wasForked = false;

}  // namespace

Platform::Platform(Settings settings, std::unique_ptr<Arena> arena)
    : settings_(std::move(settings)),
      memory_(settings_, std::move(arena)),
      textures_(std::make_unique<TextureTable>()),
      cache_(std::make_unique<KernelCache>(settings_)),
      scheduler_(std::make_unique<Scheduler>(settings_.threads, os::coresOfRank())) {}

Platform::~Platform() = default;

Result<Platform*> Platform::create() {
  auto settings = Settings::fromEnvironment();
  if (!settings) return settings.error();
  auto arena = Arena::create();
  if (!arena) return arena.error();
  // The workers and the handler of faults run this library's code until the process ends.
  os::Library::holding(&wasForked);
  os::callInForkedChild([] { wasForked = true; });
  auto* const platform = new Platform(std::move(*settings), std::move(*arena));
  explainHostFaults(platform->memory());
  return platform;
}

Result<Platform*> Platform::get() {
  if (wasForked) {
    return failure(CUDA_ERROR_NOT_INITIALIZED,
                   "CUDA cannot be used in a child that was forked after its first use; fork earlier, or use exec");
  }
  static const auto* const platform = new Result<Platform*>(create());
  return *platform;
}

bool Platform::isForkedChild() { return wasForked; }

}  // namespace heddle::device
