// Loads, stores, atomics and fences.
#pragma once

#include "engine/widen/emit/group.h"

namespace heddle::widen {

void emitLoad(Group& group, const ir::Operation& load);
void emitStore(Group& group, const ir::Operation& store);
/// With `tallies`, it is an addition that may be deferred.
void emitAtomic(Group& group, const ir::Operation& atomic, llvm::Value* tallies);
void emitPut(Group& group, const ir::Operation& put);
void emitGet(Group& group, const ir::Operation& get);
void emitFence(Group& group, const ir::Operation& fence);

}  // namespace heddle::widen
