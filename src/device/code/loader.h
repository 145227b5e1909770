// Puts compiled kernels into executable memory, where they stay until the process ends.
#pragma once

#include <mutex>
#include <string_view>

#include "abi/frame.h"
#include "abi/probe.h"
#include "support/error.h"

namespace heddle::device {

struct CompiledKernel {
  const abi::Kernel* code = nullptr;
  const abi::ProbeTable* probes = nullptr;  ///< The same for both tiers' code.
};

/// While it lives, no kernel's code may run, so a thread that is in a kernel faults at its next instruction. Kernels
/// then need no test of their own for being stopped. There must be only one at a time.
class WithdrawnCode {
 public:
  WithdrawnCode();
  WithdrawnCode(const WithdrawnCode&) = delete;
  ~WithdrawnCode();
};

/// Kernels lie side by side, so any number of them take few of the process's mappings. It may be used from any thread.
class Loader {
 public:
  /// `image` is one of abi/image.h. `name` is for perf.
  Result<CompiledKernel> load(std::string_view image, const std::string& name);

 private:
  std::byte* take(size_t bytes);

  std::mutex mutex_;
  std::byte* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace heddle::device
