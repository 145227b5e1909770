// A built program's kernels, and their code on each device, which is loaded when it is first needed.
#pragma once

#include <map>

#include "api/opencl/compile/stages.h"
#include "api/opencl/device.h"

namespace heddle::opencl {

class Executable {
 public:
  explicit Executable(Shared<const Binary> binary)
      : binary_(std::move(binary)), signatures_(readSignatures(binary_->table)) {}
  Executable(const Executable&) = delete;
  ~Executable();

  const std::vector<Signature>& signatures() const { return signatures_; }

  struct Code {
    CUfunction function;
    size_t workGroupItems;
    /// Of its variables, without its arguments.
    size_t localBytes;
    size_t privateBytes;
  };
  Result<Code> code(const Signature& kernel, Device& device, Ranges ranges);

 private:
  struct Loaded {
    CUmodule module = nullptr;
    std::map<const Signature*, Code> kernels;
  };

  Status load(Loaded& loaded, const Signature& kernel, Ranges ranges);

  Shared<const Binary> binary_;
  std::vector<Signature> signatures_;
  std::mutex mutex_;
  std::map<std::pair<Device*, Ranges>, Loaded> loaded_;
};

}  // namespace heddle::opencl
