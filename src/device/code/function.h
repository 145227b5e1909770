// A kernel in a loaded module. It lives as long as that does. Every method may be called from any thread.
#pragma once

#include <atomic>

#include "abi/probe.h"
#include "device/code/source.h"
#include "device/observe/frameworks.h"
#include "device/queue/stream.h"
#include "ptx/literal_image.h"

namespace heddle::device {

class Module;
class Version;

class Function {
 public:
  Function(Module& module, std::shared_ptr<const KernelSource> source);

  Module& module() const { return module_; }
  const KernelSource& source() const { return *source_; }
  const KernelFacts& facts() const { return source_->facts; }
  const std::string& displayName() const { return source_->displayName; }

  uint32_t maxDynamicSharedBytes() const { return maxDynamicSharedBytes_.load(std::memory_order_relaxed); }
  Status setMaxDynamicSharedBytes(uint64_t bytes);
  /// No block fits if `dynamicSharedBytes` is above the function's limit.
  Occupancy occupancy(uint32_t threads, uint64_t dynamicSharedBytes) const;
  /// What cuFuncSetAttribute has said of its clusters. A size counts once all three axes have one.
  struct ClusterSettings {
    std::array<std::atomic<uint32_t>, 3> size = {};
    std::atomic<bool> mayExceedPortableSize = false;
  };
  ClusterSettings& clusterSettings() { return clusterSettings_; }
  uint32_t mostClusterBlocks() const;
  /// How many of the launch's clusters the GPU holds at once.
  Result<uint32_t> residentClusters(const LaunchShape& shape) const;

  /// With what the kernel itself says of its clusters.
  LaunchShape completed(LaunchShape shape) const;
  /// Whether a GPU would take the launch.
  Status check(const LaunchShape& shape) const;
  /// Writes the arguments to `facts().parameterBytes` bytes, for those who keep them (graphs).
  Status pack(const Arguments& arguments, std::byte* to) const;

  /// The first six block sizes each get a version of their own, and further ones share a slower one. It takes no lock
  /// for a version that exists.
  Version& versionFor(const LaunchShape& shape, uint32_t probes);
  /// For abi::Launch::variables.
  const uint64_t* variableAddresses() const { return variables_.data(); }
  /// What the text says of a variable or a local object. The name may be mangled or empty, and the line 0.
  ptx::LocalObject describe(const abi::ProbeObject& object) const;

  /// Empty, unless a framework has set them before the first launch.
  KernelNames names;

 private:
  /// A list that only grows, at its head.
  struct Link {
    std::shared_ptr<Version> version;
    std::unique_ptr<Link> next;
  };

  std::optional<abi::Extent> requiredCluster() const;
  Status checkCluster(const LaunchShape& shape) const;

  Module& module_;
  std::shared_ptr<const KernelSource> source_;
  std::vector<uint64_t> variables_;
  std::atomic<uint32_t> maxDynamicSharedBytes_;
  ClusterSettings clusterSettings_;
  std::mutex mutex_;
  std::unique_ptr<Link> versions_;
  std::atomic<const Link*> newest_ = nullptr;
};

}  // namespace heddle::device
