// PTX that is loaded on a device: its kernels and its variables. Every method may be called from any thread.
#pragma once

#include <span>

#include "device/code/function.h"
#include "device/memory/address.h"

namespace heddle::device {

class Device;
struct Allocation;

struct Variable {
  std::string name;
  DeviceAddress address;
  uint64_t bytes = 0;
  bool isManaged = false;
  bool isConstant = false;
};

/// Wait for its launches (Device::synchronize) before the last pointer goes.
class Module {
 public:
  /// Gives the variables their memory and values. Nothing is compiled until a launch.
  static Result<std::shared_ptr<Module>> load(Device& device, std::shared_ptr<const ModuleSource> source);
  static Result<std::shared_ptr<Module>> load(Device& device, std::string ptx);

  Device& device() const { return device_; }
  const ModuleSource& source() const { return *source_; }
  /// Null if there is none. It is made when it is first asked for, which fails if its PTX is bad.
  Result<Function*> function(std::string_view name);
  const Variable* variable(std::string_view name) const;
  std::span<const Variable> variables() const { return variables_; }
  /// By the index in the module's source. 0 for one that is not in device memory.
  uint64_t addressOf(uint32_t variable) const { return addresses_[variable]; }

 private:
  Module(Device& device, std::shared_ptr<const ModuleSource> source) : device_(device), source_(std::move(source)) {}
  Status placeVariables();

  Device& device_;
  std::shared_ptr<const ModuleSource> source_;
  std::vector<std::shared_ptr<const Allocation>> storage_;
  std::vector<Variable> variables_;
  std::unordered_map<std::string_view, size_t> variablesByName_;
  std::vector<uint64_t> addresses_;

  std::mutex mutex_;
  std::unordered_map<const KernelSource*, std::unique_ptr<Function>> functions_;
};

}  // namespace heddle::device
