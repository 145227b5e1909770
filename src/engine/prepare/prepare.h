// The stages between lifting and either tier.
#pragma once

#include "engine/ir/kernel.h"
#include "engine/ir/stages.h"

namespace heddle::ir {

/// Afterwards:
/// - Calls remain only to recursive functions, and to those whose copies would make the kernel huge.
/// - There is no alloca, no unreachable block, no Space::Generic, no ToGeneric and no Shared.
/// - The kernel has no Local, and `localBytes` is set. Other functions keep theirs, for a frame on a stack.
/// - In a version for one block size, that size is constant.
/// Common subexpressions are merged and dead code is gone. No jump is threaded, so lanes reconverge where they did.
/// Probes and Sync::HandOver go in before the block's size is known, so that they are the same on both tiers.
Pipeline preparation(ThreadKernel& kernel);

}  // namespace heddle::ir
