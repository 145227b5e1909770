// What the functions of one kernel share while they are lifted.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>

#include "engine/lift/source_lines.h"
#include "ptx/layout.h"

namespace heddle::lift {

struct Program {
  const ptx::Module& module;
  const ptx::KernelLayout& layout;
  SourceLines lines;
  /// By their index in the module. See parameters.h for their types.
  llvm::MapVector<uint32_t, llvm::Function*> functions;
  /// Whether a function other than the kernel has an `exit`. Then each returns a flag after its results.
  bool calleesExit = false;
  /// For local objects that are no PTX variable.
  uint32_t nextLocalId = 0;
  /// Whether to call ir::markInstruction.
  bool marksInstructions = false;
  bool hasProbes = false;
  /// See ir::ThreadKernel.
  bool reachesCluster = false;
};

}  // namespace heddle::lift
