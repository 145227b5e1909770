// The processes that compile kernels. Each takes one request at a time, and stays for the next.
#pragma once

#include <condition_variable>
#include <filesystem>

#include "abi/jit.h"
#include "device/code/source.h"
#include "os/server.h"

namespace heddle::device {

struct Compilation {
  std::string image;
  std::chrono::milliseconds cpuTime;
};

/// It may be used from any thread.
class Compiler {
 public:
  enum class Urgency : bool { Background, Now };

  Compiler();

  const std::filesystem::path& program() const { return program_; }
  /// In the background, it first waits until fewer requests run there than the machine has cores. The code of an Error
  /// is an abi::JitStatus, or CUDA_ERROR_JIT_COMPILER_NOT_FOUND.
  Result<Compilation> compile(const KernelSource& source, const abi::CodeOptions& options, Urgency urgency);

 private:
  Result<os::Channel> sendToAny(std::span<const std::string_view> request);

  const std::filesystem::path program_;
  std::mutex mutex_;
  std::vector<os::Channel> idle_;
  uint32_t freeCores_;
  std::condition_variable coreIsFree_;
};

}  // namespace heddle::device
