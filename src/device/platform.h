// What all virtual GPUs of a process share.
#pragma once

#include <memory>

#include "device/memory/memory.h"
#include "device/settings.h"
#include "support/error.h"

namespace heddle::device {

class KernelCache;
class Scheduler;
class TextureTable;

class Platform {
 public:
  /// The process's one platform, made from the environment on first use and never destroyed, so that static destructors
  /// may still use it. Fails for bad settings, and in a child that was forked after the first use.
  static Result<Platform*> get();
  /// Whether this is such a child. Cheap enough for every API call.
  static bool isForkedChild();

  const Settings& settings() const { return settings_; }
  const Model& model() const { return *settings_.model; }
  Memory& memory() { return memory_; }
  TextureTable& textures() { return *textures_; }
  KernelCache& cache() { return *cache_; }
  Scheduler& scheduler() { return *scheduler_; }

 private:
  Platform(Settings settings, std::unique_ptr<Arena> arena);
  ~Platform();
  static Result<Platform*> create();

  Settings settings_;
  Memory memory_;
  std::unique_ptr<TextureTable> textures_;
  std::unique_ptr<KernelCache> cache_;
  std::unique_ptr<Scheduler> scheduler_;
};

}  // namespace heddle::device
