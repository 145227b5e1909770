// Thread-tier code that plain gdb can follow. The commands that gdb gets for it are in gdb/.
#pragma once

#include "engine/ir/kernel.h"
#include "engine/ir/stages.h"
#include "ptx/module.h"
#include "support/error.h"

namespace heddle::debugger {

/// Takes a kernel that is only lifted, from PTX that is marked for a debugger (see ptx/literal_image.h), and does the
/// work of ir::prepare and thread::lower. Calls stay calls, a warp's lanes go through the source a line at a time, and
/// the DWARF has the source's scopes and variables, `threadIdx` and its kin.
Result<ir::LoweredKernel> lowerForDebugger(ir::ThreadKernel& kernel, const ptx::Module& source,
                                           const ir::Stages& stages);

}  // namespace heddle::debugger
