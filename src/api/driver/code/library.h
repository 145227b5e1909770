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
  Kernel(Library& library, const device::Function& code);

  Library& library() const { return library_; }
  const device::KernelFacts& facts() const { return facts_; }
  /// Takes no lock if the context is the one that asked last.
  Result<Function*> functionIn(Context& context);

  Result<int> attribute(CUfunction_attribute attribute, CUdevice ordinal);
  /// For every context of the device.
  Status setAttribute(CUfunction_attribute attribute, int value, CUdevice ordinal);

 private:
  friend class Library;
  using Settings = std::map<CUfunction_attribute, int>;

  Library& library_;
  device::KernelFacts facts_;
  std::vector<int> defaults_;              // By attribute.
  std::map<CUdevice, Settings> settings_;  // Guarded by the library's lock.
  std::atomic<CUfunction> latest_ = nullptr;
};

class Library : public Handled<Library, CUlibrary, Kind::Library> {
 public:
  explicit Library(std::string ptx) : ptx_(std::move(ptx)) {}

  static Result<Library*> load(std::string ptx);
  void unload();

  const std::map<std::string, std::shared_ptr<Kernel>, std::less<>>& kernels() const { return kernels_; }
  Result<Module*> moduleIn(Context& context);
  /// The variable in the first context that loaded the library.
  Result<const device::Variable*> managedVariable(const char* name);

 private:
  friend class Kernel;

  Status listKernels();
  /// Those whose contexts are still active, oldest first.
  std::vector<Module*> modules();

  std::string ptx_;
  std::map<std::string, std::shared_ptr<Kernel>, std::less<>> kernels_;
  std::recursive_mutex mutex_;
  std::vector<CUmodule> modules_;
};

}  // namespace heddle::driver
