// Loads, stores, atomics and fences.
#pragma once

#include "engine/widen/emit/group.h"

namespace heddle::widen {

/// Whether a store may go past the caches, when the launch's data would not fit in them anyway.
enum class Streaming : bool { Never, IfLarge };

void emitLoad(Group& group, const ir::Operation& load);
void emitStore(Group& group, const ir::Operation& store, Streaming streaming);
/// With `tallies`, it is an addition that may be deferred.
void emitAtomic(Group& group, const ir::Operation& atomic, llvm::Value* tallies);
void emitFence(Group& group, const ir::Operation& fence);

}  // namespace heddle::widen
