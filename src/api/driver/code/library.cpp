#include "api/driver/code/library.h"

#include "api/driver/core/system.h"

namespace heddle::driver {

Kernel::Kernel(Library& library, std::shared_ptr<const device::KernelSource> source)
    : library_(library), source_(std::move(source)) {}

Result<Function*> Kernel::functionIn(Context& context) {
  Function* latest = Function::tryFind(latest_.load(std::memory_order_acquire));
  if (latest != nullptr && latest->owner() == &context) return latest;
  HEDDLE_LET(module, library_.moduleIn(context));
  HEDDLE_LET(function, module->function(facts().name));
  latest_.store(function->handle(), std::memory_order_release);
  return function;
}

Result<int> Kernel::attribute(CUfunction_attribute attribute, CUdevice ordinal) {
  HEDDLE_TRY(checkDevice(ordinal));
  if (attribute >= CU_FUNC_ATTRIBUTE_MAX) return invalidValue("kernels have no such attribute");
  const std::scoped_lock lock(library_.mutex_);
  const Settings& settings = settings_[ordinal];
  return settings.contains(attribute) ? settings.at(attribute) : attributeOf(facts(), attribute);
}

Status Kernel::setAttribute(CUfunction_attribute attribute, int value, CUdevice ordinal) {
  HEDDLE_TRY(checkDevice(ordinal));
  const std::scoped_lock lock(library_.mutex_);
  for (Module* module : library_.modules()) {
    if (module->owner()->ordinal() == ordinal) {
      HEDDLE_LET(function, module->function(facts().name));
      HEDDLE_TRY(function->setAttribute(attribute, value));
    }
  }
  settings_[ordinal][attribute] = value;
  return {};
}

Result<Library*> Library::load(std::shared_ptr<const device::ModuleSource> source) {
  const auto library = std::make_shared<Library>(std::move(source));
  if (const Result<Context*> context = Context::current()) HEDDLE_TRY(library->moduleIn(**context));
  library->publish();
  return library.get();
}

Result<Kernel*> Library::kernel(std::string_view name) {
  HEDDLE_LET(source, source_->kernel(name));
  if (source == nullptr) return noSuchName("kernel", name);
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Kernel>& kernel = kernels_[source->facts.name];
  if (kernel == nullptr) kernel = std::make_shared<Kernel>(*this, source);
  return kernel.get();
}

void Library::unload() {
  std::unique_lock lock(mutex_);
  for (Module* module : modules()) module->unload();
  lock.unlock();
  retire();
}

std::vector<Module*> Library::modules() {
  std::erase_if(modules_, [](CUmodule handle) { return Module::tryFind(handle) == nullptr; });
  std::vector<Module*> found;
  found.reserve(modules_.size());
  for (CUmodule handle : modules_) found.push_back(Module::tryFind(handle));
  return found;
}

Result<Module*> Library::moduleIn(Context& context) {
  const std::scoped_lock lock(mutex_);
  for (Module* module : modules()) {
    if (module->owner() == &context) return module;
  }
  HEDDLE_LET(module, Module::load(context, source_));
  module->belongsToLibrary = true;
  modules_.push_back(module->handle());
  for (const auto& [name, kernel] : kernels_) {
    for (const auto& [attribute, value] : kernel->settings_[context.ordinal()]) {
      HEDDLE_LET(function, module->function(name));
      HEDDLE_TRY(function->setAttribute(attribute, value));
    }
  }
  return module;
}

Result<const device::Variable*> Library::managedVariable(const char* name) {
  const std::scoped_lock lock(mutex_);
  if (modules().empty()) {
    HEDDLE_LET(context, Context::current());
    HEDDLE_TRY(moduleIn(*context));
  }
  HEDDLE_LET(variable, modules().front()->variable(name));
  if (!variable->isManaged) return noSuchName("managed variable", name);
  return variable;
}

}  // namespace heddle::driver
