// Telling a tool what a warp does.
#pragma once

#include "engine/widen/emit/group.h"

namespace heddle::widen {

/// The group is a whole warp.
void emitProbe(Group& group, const ir::Operation& probe);

}  // namespace heddle::widen
