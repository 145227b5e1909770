// Loads and stores whose addresses have a Pattern, by whole vectors and fixed shuffles.
#pragma once

#include "engine/widen/emit/group.h"

namespace heddle::widen {

/// Whether it could. If so it has defined the load's results, and those of the loads that follow it within the same
/// 16 bytes of each lane.
bool loadByPattern(Group& group, const ir::Operation& load);

/// Stores the lanes' runs if all lanes are active and in bounds. Otherwise, or where they are too many, it takes
/// `usual`.
void storeByPattern(Group& group, const ir::Operation& store, llvm::function_ref<void()> usual);

}  // namespace heddle::widen
