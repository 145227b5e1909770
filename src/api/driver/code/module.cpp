#include "api/driver/code/module.h"

#include <fmt/format.h>

#include "api/driver/code/library.h"
#include "api/driver/core/system.h"

namespace heddle::driver {
namespace {

std::optional<size_t> clusterAxisOf(CUfunction_attribute attribute) {
  if (attribute == CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) return 0;
  if (attribute == CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT) return 1;
  return attribute == CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH ? std::optional(2) : std::nullopt;
}

}  // namespace

Function::Function(Context& context, CUmodule module, std::shared_ptr<device::Module> loaded, device::Function& code)
    : Handled(&context), module_(module), device_(context.sharedDevice()), loaded_(std::move(loaded)), code_(code) {}

Result<Function*> Function::resolve(CUfunction handle, Context* context) {
  Kernel* kernel = Kernel::tryFind(reinterpret_cast<CUkernel>(handle));
  if (kernel == nullptr) return find(handle);
  if (context != nullptr) return kernel->functionIn(*context);
  HEDDLE_LET(current, Context::current());
  return kernel->functionIn(*current);
}

Result<int> Function::attribute(CUfunction_attribute attribute) const {
  if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) return carveout_.load();
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    return static_cast<int>(code_.maxDynamicSharedBytes());
  if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
    return code_.clusterSettings().mayExceedPortableSize ? 1 : 0;
  if (const auto axis = clusterAxisOf(attribute); axis && !code_.facts().requiredCluster)
    return static_cast<int>(code_.clusterSettings().size[*axis]);
  return attributeOf(code_.facts(), attribute);
}

Status Function::setAttribute(CUfunction_attribute attribute, int value) {
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      if (value < 0) return invalidValue("the size is negative");
      return code_.setMaxDynamicSharedBytes(value);
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      if (value < -1 || value > 100) return invalidValue("the carve-out is a percentage, or -1");
      carveout_ = value;
      return {};
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
      if (value < 0) return invalidValue("the size is negative");
      if (code_.facts().requiredCluster) return invalidValue("the kernel's own code fixes the size of its clusters");
      code_.clusterSettings().size[*clusterAxisOf(attribute)] = value;
      return {};
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED:
      code_.clusterSettings().mayExceedPortableSize = value != 0;
      return {};
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
      return {};
    default:
      return invalidValue("the attribute cannot be set");
  }
}

Module::Module(Context& context, std::shared_ptr<device::Module> loaded)
    : Handled(&context), device_(context.sharedDevice()), loaded_(std::move(loaded)) {}

Result<Module*> Module::load(Context& context, std::shared_ptr<const device::ModuleSource> source) {
  HEDDLE_LET(loaded, device::Module::load(context.device(), std::move(source)));
  return &create(context, std::move(loaded));
}

void Module::unload() {
  (void)device_->synchronize();  // A fault stays for the next call to report.
  for (const auto& [code, function] : functions_) function->retire();
  retire();
}

Result<Function*> Module::function(std::string_view name) {
  HEDDLE_LET(code, loaded_->function(name));
  if (code == nullptr) return noSuchName("kernel", name);
  const std::scoped_lock lock(mutex_);
  Function*& function = functions_[code];
  if (function == nullptr) function = &Function::create(*owner(), handle(), loaded_, *code);
  return function;
}

Result<const device::Variable*> Module::variable(const char* name) const {
  HEDDLE_NEED(name);
  if (const device::Variable* variable = loaded_->variable(name)) return variable;
  return noSuchName("variable", name);
}

Result<int> attributeOf(const device::KernelFacts& facts, CUfunction_attribute attribute) {
  const auto count = [](uint32_t value) { return static_cast<int>(value); };
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return count(facts.maxThreads);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
      return count(facts.staticSharedBytes);
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
      return count(facts.constantBytes);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
      return count(facts.localBytes);
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
      return count(facts.registers);
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
      return count(facts.architecture);
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
      return count(architecture());
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      return count(facts.maxDynamicSharedBytes);
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      return int{CU_SHAREDMEM_CARVEOUT_DEFAULT};
    case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET:
      return facts.needsCluster || facts.requiredCluster ? 1 : 0;
    default:
      if (const auto axis = clusterAxisOf(attribute); axis && facts.requiredCluster)
        return count(std::array{facts.requiredCluster->x, facts.requiredCluster->y, facts.requiredCluster->z}[*axis]);
      if (attribute < CU_FUNC_ATTRIBUTE_MAX) return 0;
      return invalidValue("functions have no such attribute");
  }
}

Status describeParameter(const device::KernelFacts& facts, size_t index, size_t* offset, size_t* bytes) {
  if (index >= facts.parameters.size()) {
    return invalidValue(fmt::format("the kernel has only {} parameters", facts.parameters.size()));
  }
  offer(bytes, facts.parameters[index].bytes);
  return answer(offset, facts.parameters[index].offset);
}

Status describeVariable(const device::Variable& variable, CUdeviceptr* address, size_t* bytes) {
  if (address == nullptr && bytes == nullptr) return invalidValue("neither the address nor the size is asked for");
  offer(address, variable.address.value());
  offer(bytes, variable.bytes);
  return {};
}

Error noSuchName(const char* kind, std::string_view name) {
  return failure(
      CUDA_ERROR_NOT_FOUND,
      fmt::format("the module has no {} `{}`; C++ names are mangled unless they are extern \"C\"", kind, name));
}

}  // namespace heddle::driver
