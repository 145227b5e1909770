// The way of one kernel from PTX to LLVM IR that needs only instruction selection.
#pragma once

#include "abi/code_options.h"
#include "engine/ir/kernel.h"
#include "engine/ir/stages.h"
#include "engine/target/target.h"
#include "ptx/module.h"

namespace heddle::jit {

struct Request {
  const ptx::Module& source;
  std::string_view kernel;
  abi::CodeOptions options;
  std::string_view debugBitcode;
};

/// Every stage that a kernel may pass, which refer to the arguments.
struct Pipelines {
  Pipelines(ir::ThreadKernel& kernel, const Target& target, ir::LoweredKernel& lowered, const ir::StageRunner& runner);

  ir::Pipeline prepare, thread, widen;
};

/// What can be disabled besides the optional stages.
inline constexpr llvm::StringLiteral kSpecialise = "specialise", kOptimiseMachineCode = "optimise-machine-code";
/// Fails if `runner.disabled` has a name that is none of those.
Status checkDisabled(const ir::StageRunner& runner, const Target& target);

std::unique_ptr<llvm::Module> createModule(llvm::LLVMContext& context, const Target& target);
/// Passes on to a kernel that is only lifted what the options say about it.
void applyOptions(const abi::CodeOptions& options, ir::ThreadKernel& kernel);

/// Gives a module that defines abi::kKernelSymbol, and sets the machine's level of optimisation for it. The code of an
/// Error is an abi::JitStatus.
Result<std::unique_ptr<llvm::Module>> compileKernel(const Request& request, ir::StageRunner& runner,
                                                    llvm::LLVMContext& context, const Target& target);
/// Gives the Error of lifting or parsing its abi::JitStatus.
Error aboutPtx(const Error& error);

}  // namespace heddle::jit
