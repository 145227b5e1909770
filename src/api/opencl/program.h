// Source or a binary, and the outcome of its last build. One build serves all the devices of the context.
#pragma once

#include <atomic>
#include <optional>

#include "api/opencl/context.h"
#include "api/opencl/executable.h"

namespace heddle::opencl {

class Program : public InContext<Program, cl_program, CL_INVALID_PROGRAM> {
 public:
  static constexpr const char* kNoun = "program";

  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    Shared<const Binary> binary;
    Shared<Executable> executable;
  };

  Program(Shared<Context> context, std::optional<std::string> source, Shared<const Binary> binary = nullptr);

  const std::optional<std::string>& source() const { return source_; }
  Build lastBuild() const;
  Result<Shared<Executable>> executable() const;

  Status build(const std::string& options);
  Status compile(const std::string& options, const std::vector<Source>& headers);
  Status link(const std::string& options, const std::vector<Shared<const Binary>>& inputs);

  /// While it has any, it cannot be built again.
  std::atomic<unsigned> kernelCount = 0;

 private:
  Status begin(const std::string& options);
  Status conclude(Result<Binary> outcome, cl_int failed);

  const std::optional<std::string> source_;
  const Shared<const Binary> given_;
  mutable std::mutex mutex_;
  Build last_;
};

}  // namespace heddle::opencl
