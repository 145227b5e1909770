// One thread's loads, stores, atomics and fences.
#pragma once

#include "engine/thread/context.h"

namespace heddle::thread {

/// Tests the address, and does the access. Gives the operation's result, or null for a store.
llvm::Value* lowerAccess(const Context& context, const ir::Operation& access);

void lowerFence(ir::Builder& ir, ir::Access fence);

}  // namespace heddle::thread
