// The warp tier: thread IR to vector code.
#pragma once

#include <llvm/Target/TargetMachine.h>

#include "engine/ir/kernel.h"
#include "engine/ir/stages.h"
#include "support/error.h"

namespace heddle::widen {

/// Succeeds if the warp tier takes this prepared kernel, and otherwise says why not. It changes nothing.
Status accepts(const ir::ThreadKernel& kernel);

/// Replaces an accepted kernel by optimised code for `machine`, which needs only instruction selection.
ir::LoweredKernel widen(ir::ThreadKernel kernel, llvm::TargetMachine& machine, const ir::Stages& stages);

}  // namespace heddle::widen
