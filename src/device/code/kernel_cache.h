// Compiled kernels: in memory, then on disk, then from heddle-jit.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "abi/frame.h"
#include "abi/probe.h"
#include "device/settings.h"
#include "support/cache.h"
#include "support/error.h"

namespace heddle::device {

class Function;

/// What all kernels must be compiled for at present.
struct alignas(8) Variant {
  uint32_t probes = 0;
  uint32_t reachesAnywhere = 0;  ///< See Memory::reachesAnywhere.

  bool operator==(const Variant&) const = default;
};

/// Code that stays loaded until the process ends, and what its launches have shown about it.
struct CompiledKernel {
  const abi::Kernel* code = nullptr;
  const abi::ProbeTable* probes = nullptr;
  std::atomic<bool> wasBrief = false;
  std::atomic<bool> hasParked = false;
};

/// Every method may be called from any thread.
class KernelCache {
 public:
  explicit KernelCache(const Settings& settings);

  /// Without `block`, the code serves any block size.
  Result<CompiledKernel*> get(const Function& function, std::optional<abi::Extent> block, Variant variant);

 private:
  struct Entry {
    std::mutex mutex;
    CompiledKernel kernel;
  };
  struct Request;

  Entry& entryFor(const std::string& key);
  Result<const abi::Kernel*> compile(const Request& request);
  Result<const abi::Kernel*> compileIn(const std::filesystem::path& scratch, const Request& request);

  const Settings& settings_;
  const std::filesystem::path jit_;
  const std::string toolchain_;  // Stands for all that shapes the code, but for the kernel itself.
  const CacheFolder& folder_;

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace heddle::device
