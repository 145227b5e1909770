// Instruction selection.
#pragma once

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/Module.h>

#include "engine/target/target.h"

namespace heddle::jit {

std::string emitAssembly(llvm::Module& module, const Target& target);
std::string emitObject(llvm::Module& module, const Target& target);

}  // namespace heddle::jit
