// Compiled kernels: in memory, then on disk, then from the compiler.
#pragma once

#include <map>

#include "device/code/compiler.h"
#include "device/code/loader.h"
#include "device/settings.h"

namespace heddle::device {

/// Every method may be called from any thread. `why` completes the line for --verbose.
class KernelCache {
 public:
  explicit KernelCache(const Settings& settings);

  /// Null unless it is in memory or on disk.
  const CompiledKernel* find(const KernelSource& source, const abi::CodeOptions& options);
  /// If another thread is compiling the same, it waits for that. Errors are those of Compiler::compile, and one that
  /// another try would only repeat is kept.
  Result<const CompiledKernel*> get(const KernelSource& source, const abi::CodeOptions& options,
                                    Compiler::Urgency urgency, std::string_view why);

  /// Notes on disk that the code has been worth its price, for a program that ends before it is compiled.
  void noteWanted(const KernelSource& source, const abi::CodeOptions& options);
  bool wasWanted(const KernelSource& source, const abi::CodeOptions& options);

 private:
  struct Entry {
    std::mutex mutex;
    CompiledKernel kernel;
    std::optional<Error> error;
  };

  std::string keyOf(const KernelSource& source, const abi::CodeOptions& options) const;
  Entry& entryFor(const std::string& key);
  bool readFromDisk(Entry& entry, const std::string& key, const KernelSource& source, const abi::CodeOptions& options,
                    std::string_view why);
  void tell(const KernelSource& source, const abi::CodeOptions& options, const abi::Kernel& code, std::string_view why,
            std::string_view origin) const;

  const Settings& settings_;
  Compiler compiler_;
  Loader loader_;
  const std::string toolchain_;  // Stands for all that shapes the code, but for the kernel and its options.

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace heddle::device
