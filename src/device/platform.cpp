#include "device/platform.h"

#include <dlfcn.h>
#include <pthread.h>

#include "abi/result.h"
#include "device/code/kernel_cache.h"
#include "device/machine.h"
#include "device/memory/host_fault.h"
#include "device/memory/texture.h"
#include "device/queue/scheduler.h"

namespace heddle::device {
namespace {

bool wasForked = false;

/// The workers and the signal handler run this library's code until the process ends, so dlclose must leave it.
void stayLoaded() {
  Dl_info self = {};
  if (dladdr(&wasForked, &self) != 0) dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

}  // namespace

Platform::Platform(Settings settings, std::unique_ptr<Arena> arena)
    : settings_(std::move(settings)),
      memory_(settings_, std::move(arena)),
      textures_(std::make_unique<TextureTable>()),
      cache_(std::make_unique<KernelCache>(settings_)),
      scheduler_(std::make_unique<Scheduler>(settings_.threads, machine::coresOfRank())) {}

Platform::~Platform() = default;

Result<Platform*> Platform::create() {
  auto settings = Settings::fromEnvironment();
  if (!settings) return settings.error();
  auto arena = Arena::create();
  if (!arena) return arena.error();
  stayLoaded();
  explainHostFaults(**arena);
  pthread_atfork(nullptr, nullptr, [] { wasForked = true; });
  return new Platform(std::move(*settings), std::move(*arena));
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
