#include "device/code/module.h"

#include "device/device.h"
#include "device/memory/slabs.h"
#include "ptx/layout.h"

namespace heddle::device {

Result<std::shared_ptr<Module>> Module::load(Device& device, std::shared_ptr<const ModuleSource> source) {
  std::shared_ptr<Module> module(new Module(device, std::move(source)));
  HEDDLE_TRY(module->placeVariables());
  return module;
}

Result<std::shared_ptr<Module>> Module::load(Device& device, std::string ptx) {
  HEDDLE_LET(source, ModuleSource::read(std::move(ptx), device.model()));
  return load(device, std::move(source));
}

Status Module::placeVariables() {
  const std::vector<ptx::Variable>& declared = source_->index().variables;
  addresses_.resize(declared.size());
  for (size_t index = 0; index < declared.size(); ++index) {
    const ptx::Variable& variable = declared[index];
    if (!variable.isInDeviceMemory() || variable.linkage == ptx::Linkage::Extern) continue;
    const uint64_t slack = variable.alignment > kAllocationAlignment ? variable.alignment : 0;
    auto storage = device_.memory().allocateInternal(device_.ordinal(),
                                                     variable.isManaged ? MemoryKind::Managed : MemoryKind::Device,
                                                     std::max<uint64_t>(variable.bytes, 1) + slack);
    if (!storage) return storage.error();
    addresses_[index] = roundUp((*storage)->address.value(), std::max(variable.alignment, 1U));
    storage_.push_back(std::move(*storage));
    variablesByName_.emplace(variable.name, variables_.size());
    variables_.push_back({std::string(variable.name), DeviceAddress(addresses_[index]), variable.bytes,
                          variable.isManaged, variable.space == ptx::StateSpace::Constant});
  }

  for (size_t index = 0; index < declared.size(); ++index) {
    if (addresses_[index] == 0) continue;
    ptx::initialize(declared[index], addresses_,
                    {Arena::locate(DeviceAddress(addresses_[index])), declared[index].bytes});
  }
  return {};
}

Result<Function*> Module::function(std::string_view name) {
  HEDDLE_LET(kernel, source_->kernel(name));
  if (kernel == nullptr) return nullptr;
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Function>& function = functions_[kernel.get()];
  if (function == nullptr) function = std::make_unique<Function>(*this, std::move(kernel));
  return function.get();
}

const Variable* Module::variable(std::string_view name) const {
  const auto found = variablesByName_.find(name);
  return found != variablesByName_.end() ? &variables_[found->second] : nullptr;
}

}  // namespace heddle::device
