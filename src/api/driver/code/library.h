// Code that belongs to no context, and is loaded in each one that uses it.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "api/driver/code/module.h"

namespace heddle::driver {

class Library;

class Kernel : public Handled<Kernel, CUkernel, Kind::Kernel> {
 public:
  Kernel(Library& library, std::shared_ptr<const device::KernelSource> source);

  Library& library() const { return library_; }
  const device::KernelFacts& facts() const { return source_->facts; }
  /// Takes no lock if the context is the one that asked last.
  Result<Function*> functionIn(Context& context);

  Result<int> attribute(CUfunction_attribute attribute, CUdevice ordinal);
  /// For every context of the device.
  Status setAttribute(CUfunction_attribute attribute, int value, CUdevice ordinal);

 private:
  friend class Library;
  using Settings = std::map<CUfunction_attribute, int>;

  Library& library_;
  std::shared_ptr<const device::KernelSource> source_;
  std::map<CUdevice, Settings> settings_;  // Guarded by the library's lock.
  std::atomic<CUfunction> latest_ = nullptr;
};

class Library : public Handled<Library, CUlibrary, Kind::Library> {
 public:
  explicit Library(std::shared_ptr<const device::ModuleSource> source) : source_(std::move(source)) {}

  static Result<Library*> load(std::shared_ptr<const device::ModuleSource> source);
  void unload();

  const std::vector<std::string_view>& kernelNames() const { return source_->kernelNames(); }
  /// It is made when it is first asked for.
  Result<Kernel*> kernel(std::string_view name);
  Result<Module*> moduleIn(Context& context);
  /// The variable in the first context that loaded the library.
  Result<const device::Variable*> managedVariable(const char* name);

 private:
  friend class Kernel;

  /// Those whose contexts are still active, oldest first.
  std::vector<Module*> modules();

  std::shared_ptr<const device::ModuleSource> source_;
  std::map<std::string_view, std::shared_ptr<Kernel>> kernels_;
  std::recursive_mutex mutex_;
  std::vector<CUmodule> modules_;
};

}  // namespace heddle::driver
