// A kernel, with the arguments that have been set.
#pragma once

#include "api/opencl/buffer.h"
#include "api/opencl/program.h"

namespace heddle::opencl {

class Kernel : public InContext<Kernel, cl_kernel, CL_INVALID_KERNEL> {
 public:
  static constexpr const char* kNoun = "kernel";

  /// The arguments of one launch, as the kernel's PTX takes them.
  struct Bound {
    std::vector<std::string> values;
    std::vector<Shared<Buffer>> buffers;
    size_t localBytes = 0;
  };

  /// `signature` is one of the executable's.
  Kernel(Shared<Program> program, Shared<Executable> executable, const Signature& signature);
  ~Kernel() override { --program_->kernelCount; }

  Shared<Kernel> clone() const;
  Program& program() const { return *program_; }
  const Shared<Executable>& executable() const { return executable_; }
  const Signature& signature() const { return signature_; }
  Result<const Argument*> argument(cl_uint index) const;

  Status setArgument(cl_uint index, size_t bytes, const void* value);
  Status setPointer(cl_uint index, const void* pointer);
  /// Of its arguments in local memory.
  size_t localBytes() const;
  Result<Bound> bind() const;

 private:
  struct Value {
    bool isSet = false;
    /// Empty for a buffer, and for local memory.
    std::string bytes;
    std::weak_ptr<Buffer> buffer;
    size_t localBytes = 0;
  };

  Error refusal(cl_int code, size_t index, const std::string& what) const;

  Shared<Program> program_;
  Shared<Executable> executable_;
  const Signature& signature_;
  std::vector<Value> values_;
};

}  // namespace heddle::opencl
