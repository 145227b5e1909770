// PTX to thread IR.
#pragma once

#include <string_view>

#include "engine/ir/kernel.h"
#include "ptx/module.h"
#include "support/error.h"

namespace heddle::lift {

/// The ir::local of a PTX `.local` variable has this id plus its index in ptx::Module::variables. Lower ids are those
/// that the literal image passes to `__heddle_local`.
inline constexpr uint32_t kFirstLocalVariableId = abi::kLiteralLocalIds;

/// Adds the kernel called `name`, and the functions that it can reach, to `output`. They keep their PTX names; all but
/// the kernel are internal. Registers are already SSA values. An `exit` in a callee becomes a flag that its callers
/// test, so a thread always ends by returning from the kernel. Each `.loc` becomes a DILocation.
/// An error names the instruction and its line. `probes` is for ThreadKernel::probes.
Result<ir::ThreadKernel> liftKernel(const ptx::Module& module, std::string_view name, llvm::Module& output,
                                    uint32_t probes = 0);

}  // namespace heddle::lift
