// Operations between the lanes of a warp.
#pragma once

#include "engine/widen/emit/exchange.h"

namespace heddle::widen {

/// Emits a Sync whose live members are all active, and defines its results.
void emitCollective(Group& group, Exchange& exchange, const ir::Operation& sync);

}  // namespace heddle::widen
