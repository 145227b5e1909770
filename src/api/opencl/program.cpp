#include "api/opencl/program.h"

#include "api/opencl/compile/source_name.h"

namespace heddle::opencl {

Program::Program(Shared<Context> context, std::optional<std::string> source, Shared<const Binary> binary)
    : InContext(std::move(context)), source_(std::move(source)), given_(std::move(binary)), last_{.binary = given_} {
  // Programs count on using an executable binary without building it.
  if (given_ != nullptr && given_->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
    last_.executable = std::make_shared<Executable>(given_);
  }
}

Program::Build Program::lastBuild() const {
  const std::scoped_lock lock(mutex_);
  return last_;
}

Result<Shared<Executable>> Program::executable() const {
  const std::scoped_lock lock(mutex_);
  if (last_.executable != nullptr) return last_.executable;
  return failure(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built or linked with success");
}

Status Program::begin(const std::string& options) {
  Build earlier;  // Its executable is unloaded after the lock is given up.
  const std::scoped_lock lock(mutex_);
  if (kernelCount != 0) return failure(CL_INVALID_OPERATION, "the program still has kernels; release them first");
  if (last_.status == CL_BUILD_IN_PROGRESS) return failure(CL_INVALID_OPERATION, "the program is being built");
  earlier = std::exchange(last_, {.status = CL_BUILD_IN_PROGRESS, .options = options, .binary = given_});
  return {};
}

Status Program::conclude(Result<Binary> outcome, cl_int failed) {
  const std::scoped_lock lock(mutex_);
  last_.status = outcome ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  last_.log = outcome ? outcome->log : outcome.error().message;
  if (!outcome) return failure(codeOf(outcome.error(), failed), last_.log);
  last_.binary = std::make_shared<const Binary>(std::move(*outcome));
  if (last_.binary->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
    last_.executable = std::make_shared<Executable>(last_.binary);
  return {};
}

Status Program::build(const std::string& options) {
  if (!source_ && given_ == nullptr)
    return failure(CL_INVALID_OPERATION, "a program from clLinkProgram is built already");
  HEDDLE_TRY(begin(options));
  const auto make = [&]() -> Result<Binary> {
    HEDDLE_LET(parsed, parseCompilerOptions(options, CL_INVALID_BUILD_OPTIONS));
    if (given_ != nullptr && given_->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) return *given_;
    if (given_ != nullptr) return makeExecutable(*given_, Ranges::Plain);
    HEDDLE_LET(object, compileSource(nameSource(*source_, parsed), {}, parsed));
    return makeExecutable(object, Ranges::Plain);
  };
  return conclude(make(), CL_BUILD_PROGRAM_FAILURE);
}

Status Program::compile(const std::string& options, const std::vector<Source>& headers) {
  if (!source_) return failure(CL_INVALID_OPERATION, "the program has no source");
  HEDDLE_TRY(begin(options));
  const auto make = [&]() -> Result<Binary> {
    HEDDLE_LET(parsed, parseCompilerOptions(options, CL_INVALID_COMPILER_OPTIONS));
    return compileSource(nameSource(*source_, parsed), headers, parsed);
  };
  return conclude(make(), CL_COMPILE_PROGRAM_FAILURE);
}

Status Program::link(const std::string& options, const std::vector<Shared<const Binary>>& inputs) {
  HEDDLE_TRY(begin(options));
  const auto make = [&]() -> Result<Binary> {
    HEDDLE_LET(parsed, parseLinkerOptions(options));
    HEDDLE_LET(library, linkBinaries(inputs));
    return parsed.createsLibrary ? library : makeExecutable(library, Ranges::Plain);
  };
  return conclude(make(), CL_LINK_PROGRAM_FAILURE);
}

}  // namespace heddle::opencl
