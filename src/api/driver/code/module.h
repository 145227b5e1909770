// Code that is loaded in one context.
#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "api/driver/core/context.h"
#include "device/code/module.h"

namespace heddle::driver {

class Function : public Handled<Function, CUfunction, Kind::Function> {
 public:
  /// What cuFuncSetBlockShape and the cuParamSet family prepare for cuLaunchGrid.
  struct Prepared {
    device::LaunchShape shape;
    std::vector<std::byte> arguments;
  };

  Function(Context& context, CUmodule module, std::shared_ptr<device::Module> loaded, device::Function& code);

  /// Also takes a CUkernel, and gives its function in `context`, or else in the current context.
  static Result<Function*> resolve(CUfunction handle, Context* context = nullptr);

  device::Function& code() const { return code_; }
  CUmodule module() const { return module_; }
  Result<int> attribute(CUfunction_attribute attribute) const;
  Status setAttribute(CUfunction_attribute attribute, int value);

  Prepared prepared;

 private:
  CUmodule module_;
  std::shared_ptr<device::Device> device_;
  std::shared_ptr<device::Module> loaded_;
  device::Function& code_;
  std::atomic<int> carveout_ = CU_SHAREDMEM_CARVEOUT_DEFAULT;
};

class Module : public Handled<Module, CUmodule, Kind::Module> {
 public:
  Module(Context& context, std::shared_ptr<device::Module> loaded);

  static Result<Module*> load(Context& context, std::shared_ptr<const device::ModuleSource> source);
  /// Waits for its launches.
  void unload();

  const std::vector<std::string_view>& kernelNames() const { return loaded_->source().kernelNames(); }
  /// It is made when it is first asked for.
  Result<Function*> function(std::string_view name);
  Result<const device::Variable*> variable(const char* name) const;

  /// The library's own modules go with the library alone.
  bool belongsToLibrary = false;

 private:
  std::shared_ptr<device::Device> device_;
  std::shared_ptr<device::Module> loaded_;
  std::mutex mutex_;
  std::map<const device::Function*, Function*> functions_;
};

/// The answer of cuFuncGetAttribute for a function whose attributes have not been set.
Result<int> attributeOf(const device::KernelFacts& facts, CUfunction_attribute attribute);
Status describeParameter(const device::KernelFacts& facts, size_t index, size_t* offset, size_t* bytes);
Status describeVariable(const device::Variable& variable, CUdeviceptr* address, size_t* bytes);
Error noSuchName(const char* kind, std::string_view name);

}  // namespace heddle::driver
