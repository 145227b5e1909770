// PTX that is loaded on a device: its kernels and its variables. Every method may be called from any thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "abi/frame.h"
#include "abi/probe.h"
#include "device/memory/memory.h"
#include "device/model/model.h"
#include "device/queue/stream.h"
#include "ptx/literal_image.h"
#include "support/error.h"

namespace heddle::device {

class Device;
class Module;
struct CompiledKernel;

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
  uint32_t registers = 0;   ///< An estimate: only ptxas knows.
  uint32_t maxThreads = 0;  ///< The model's limit, or the launch bounds.
  abi::Extent requiredBlock = {0, 0, 0};
  std::optional<Error> refusal;  ///< Why no launch of it can succeed.
};

/// A kernel. It lives as long as its module.
class Function {
 public:
  Function(Module& module, KernelFacts facts);
  ~Function();

  Module& module() const { return module_; }
  const KernelFacts& facts() const { return facts_; }
  /// As the source spells it, without parameters.
  std::string displayName() const;

  uint32_t maxDynamicSharedBytes() const { return maxDynamicSharedBytes_.load(std::memory_order_relaxed); }
  Status setMaxDynamicSharedBytes(uint64_t bytes);
  /// No block fits if `dynamicSharedBytes` is above the function's limit.
  Occupancy occupancy(uint32_t threads, uint64_t dynamicSharedBytes) const;

  /// Whether a GPU would take the launch.
  Status check(const LaunchShape& shape) const;
  /// Writes the arguments to `facts().parameterBytes` bytes, for those who keep them (graphs).
  Status pack(const Arguments& arguments, std::byte* to) const;
  /// The code for a launch, from the cache or the compiler.
  Result<CompiledKernel*> compiledFor(const LaunchShape& shape);

 private:
  struct Versions;

  Result<CompiledKernel*> addVersion(const LaunchShape& shape);

  Module& module_;
  KernelFacts facts_;
  std::atomic<uint32_t> maxDynamicSharedBytes_;
  std::unique_ptr<Versions> versions_;
};

struct Variable {
  std::string name;
  DeviceAddress address;
  uint64_t bytes = 0;
  bool isManaged = false;
};

/// Wait for its launches (Device::synchronize) before the last pointer goes.
class Module {
 public:
  /// Parses the text and gives the variables their memory and values. Nothing is compiled until a launch.
  static Result<std::shared_ptr<Module>> load(Device& device, std::string ptx);
  ~Module();

  Device& device() const { return device_; }
  /// Null if there is none.
  Function* function(std::string_view name);
  std::vector<Function*> functions();
  /// The kernel that has this function address in device code, or null.
  Function* functionAt(uint64_t address);
  const Variable* variable(std::string_view name) const;
  std::span<const Variable> variables() const { return variables_; }
  uint32_t constantBytes() const { return constantBytes_; }
  /// The architecture that the PTX names, such as 75.
  uint32_t target() const;

  /// Whether the text is a literal image, as ptx::annotatedPtx gives it.
  bool isLiteral() const;
  /// What the text says of a variable or a local object. The name may be mangled or empty, and the line 0.
  ptx::LocalObject describe(const abi::ProbeObject& object) const;
  /// For the index of a global or constant variable.
  bool isConstant(uint32_t variable) const;
  uint64_t bytesOf(uint32_t variable) const;
  uint32_t variableCount() const { return addresses_.size(); }

  const std::string& text() const;
  /// A hash of the text.
  const std::string& digest() const;
  /// For abi::Launch::variables.
  const uint64_t* variableAddresses() const { return addresses_.data(); }

 private:
  struct Contents;

  Module(Device& device, std::unique_ptr<Contents> contents);
  Status placeVariables();
  Function* functionWithIndex(uint64_t index);

  Device& device_;
  std::unique_ptr<Contents> contents_;
  std::vector<Variable> variables_;
  std::vector<uint64_t> addresses_;
  uint32_t constantBytes_ = 0;
};

}  // namespace heddle::device
