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

struct Wishes {
  uint32_t probes = 0;     ///< For ThreadKernel::probes.
  bool keepsLines = true;  ///< Whether each `.loc` becomes a DILocation.
};

/// Adds the kernel called `name`, and the functions that it can reach, to `output`. They keep their PTX names; all but
/// the kernel are internal. Registers are already SSA values. An `exit` in a callee becomes a flag that its callers
/// test, so a thread always ends by returning from the kernel.
/// An error names the instruction and its line.
Result<ir::ThreadKernel> liftKernel(const ptx::Module& module, std::string_view name, llvm::Module& output,
                                    Wishes wishes = {});

}  // namespace heddle::lift
