// Loads and stores whose addresses have a Pattern, by whole vectors and fixed shuffles.
#pragma once

#include "engine/widen/analysis/patterns.h"
#include "engine/widen/emit/group.h"

namespace heddle::widen {

/// Only some lanes are tested, so the others must lie within the spare bytes around their memory.
std::optional<Pattern> usablePattern(const Group& group, const ir::Operation& access);

/// Whether it could. If so it has defined the load's results, and those of the loads that follow it within the same
/// 16 bytes of each lane.
bool loadByPattern(Group& group, const ir::Operation& load);

/// Stores the lanes' runs, or rows, if all lanes are active and in bounds. Otherwise it takes `usual`. It may leave the
/// store to the call for the next one, which goes to a neighbouring address.
void storeByPattern(Group& group, const ir::Operation& store, llvm::function_ref<void(const ir::Operation&)> usual);

}  // namespace heddle::widen
