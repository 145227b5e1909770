// The message for host code that dereferences a device pointer.
#pragma once

#include "device/memory/memory.h"

namespace heddle::device {

/// Handles the host's faults from now on. A fault always goes on to whatever would have had it. Call it once.
void explainHostFaults(const Memory& memory);

}  // namespace heddle::device
