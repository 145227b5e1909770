// The PTX of a module, as all contexts share it: an index, and the kernels that have been cut from it.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "abi/frame.h"
#include "device/model/model.h"
#include "ptx/slice.h"

namespace heddle::device {

struct Parameter {
  uint32_t offset, bytes;
};

/// What the PTX says about a kernel.
struct KernelFacts {
  std::string name;
  std::vector<Parameter> parameters;
  uint32_t parameterBytes = 0;
  uint32_t staticSharedBytes = 0;
  uint32_t localBytes = 0;
  uint32_t constantBytes = 0;  ///< Of the whole module.
  uint32_t architecture = 0;   ///< The one that the PTX names, such as 75.
  uint32_t registers = 0;      ///< An estimate: only ptxas knows.
  uint32_t maxThreads = 0;     ///< The model's limit, or the launch bounds.
  /// What a launch may ask for until the program raises it.
  uint32_t maxDynamicSharedBytes = 0;
  abi::Extent requiredBlock = {0, 0, 0};
  bool prints = false, allocates = false;
  std::optional<abi::Extent> requiredCluster;
  uint32_t maxClusterBlocks = 0;  ///< Or 0 for the model's limit.
  bool needsCluster = false;
  bool gridCountsClusters = false;
  std::optional<Error> refusal;  ///< Why no launch of it can succeed.
};

/// All that the compiler and the tools need of a kernel. A compilation keeps it alive when its module has gone.
struct KernelSource {
  KernelFacts facts;
  /// As the source spells it, without parameters.
  std::string displayName;
  ptx::Slice slice;
  /// A hash of the slice's text.
  std::string textDigest;
  std::shared_ptr<const std::string> debugBitcode;

  const ptx::Function& kernel() const { return *slice.module.findKernel(facts.name); }
  const std::string& text() const { return *slice.module.text; }
};

/// Every method may be called from any thread.
class ModuleSource {
 public:
  /// Up to this size a module is checked whole, so that bad PTX fails at once, as on a GPU. Of a larger one no body is
  /// parsed until a kernel that reaches it is asked for.
  static constexpr size_t kMostCheckedBytes = size_t{4} << 20;

  static Result<std::shared_ptr<const ModuleSource>> read(std::string ptx, const Model& model);

  const ptx::Module& index() const { return index_; }
  /// Whether the text is a literal image, as ptx::annotatedPtx gives it.
  bool isLiteral() const { return isLiteral_; }
  /// In the order of the text.
  const std::vector<std::string_view>& kernelNames() const { return kernelNames_; }
  /// Null if there is none.
  Result<std::shared_ptr<const KernelSource>> kernel(std::string_view name) const;
  /// The kernel that has this function address in device code, or an empty name.
  std::string_view kernelAt(uint64_t address) const;

 private:
  ModuleSource(ptx::Module index, const Model& model);
  void warnIfForOtherGpu() const;
  Status checkSharedMemory(const ptx::Module& module, const ptx::Function& kernel) const;
  KernelFacts factsOf(const ptx::Module& slice, const ptx::Function& kernel) const;

  const ptx::Module index_;
  const Model& model_;
  const ptx::Slicer slicer_{index_};
  const bool isLiteral_;
  std::vector<std::string_view> kernelNames_;
  uint64_t constantBytes_ = 0;
  std::shared_ptr<const std::string> debugBitcode_;

  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string_view, std::shared_ptr<const KernelSource>> kernels_;
  mutable std::unordered_map<uint64_t, std::string_view> kernelsByAddress_;
};

}  // namespace heddle::device
