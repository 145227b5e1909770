// The warp tier: thread IR to vector code.
#pragma once

#include "engine/ir/kernel.h"
#include "engine/ir/stages.h"
#include "engine/target/target.h"

namespace heddle::widen {

/// Succeeds if the warp tier takes this prepared kernel, and otherwise says why not. It changes nothing.
Status accepts(const ir::ThreadKernel& kernel);

/// Replaces an accepted kernel by optimised code for `target`, which needs only instruction selection, and describes
/// that in `lowered`. The shapes go to `shapes`, unless that is null.
ir::Pipeline pipeline(ir::ThreadKernel& kernel, const Target& target, ir::LoweredKernel& lowered,
                      llvm::raw_ostream* shapes);

}  // namespace heddle::widen
