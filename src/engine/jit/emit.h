// Instruction selection and linking.
#pragma once

#include <llvm/Target/TargetMachine.h>

#include <string>

#include "support/error.h"

namespace heddle::jit {

std::string emitAssembly(llvm::Module& module, llvm::TargetMachine& machine);

/// The shared object needs only the libraries whose helpers it calls, and mostly none.
Status emitSharedObject(llvm::Module& module, llvm::TargetMachine& machine, const std::string& path);

}  // namespace heddle::jit
