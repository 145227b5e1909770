// Thread-tier code that plain gdb can follow. The commands that gdb gets for it are in tools/debug.
#pragma once

#include "engine/ir/kernel.h"
#include "engine/ir/stages.h"
#include "ptx/module.h"
#include "support/error.h"

namespace heddle::debugger {

/// Takes a kernel that is only lifted, and does the work of ir::preparation and thread::pipeline. Calls stay calls, a
/// warp's lanes go through the source a line at a time, and the DWARF has the source's scopes and variables,
/// `threadIdx` and its kin. `bitcode` is ptx::LiteralImage::debugBitcode.
Status lowerForDebugger(ir::ThreadKernel& kernel, const ptx::Module& source, std::string_view bitcode,
                        ir::StageRunner& runner, ir::LoweredKernel& lowered);

}  // namespace heddle::debugger
