// The way of one kernel from PTX to LLVM IR that needs only instruction selection.
#pragma once

#include <llvm/Target/TargetMachine.h>

#include "abi/jit.h"
#include "engine/ir/kernel.h"
#include "engine/jit/options.h"
#include "ptx/module.h"

namespace heddle::jit {

/// In heddle-jit, the code of an Error is the exit status.
inline Error withStatus(const Error& error, abi::JitStatus status) { return {error.message, status}; }

std::unique_ptr<llvm::Module> createModule(llvm::LLVMContext& context, const llvm::TargetMachine& machine);

/// Gives a module whose one external symbol is abi::kKernelSymbol. Sets the machine's level of optimisation for it.
Result<std::unique_ptr<llvm::Module>> compileKernel(const ptx::Module& source, std::string_view name,
                                                    const Options& options, llvm::LLVMContext& context,
                                                    llvm::TargetMachine& machine);

}  // namespace heddle::jit
