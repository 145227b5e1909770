// Source lines in thread IR, as a debugger needs them.
#pragma once

#include <llvm/IR/Module.h>

namespace heddle::debugger {

/// PTX keeps only lines and columns. This gives each instruction the place, with its scope, that has that line and
/// column in the `original` bitcode. Functions that have no debug information there lose theirs, so gdb steps over
/// them.
void restoreScopes(llvm::Module& module, const llvm::Module& original);

/// Starts each line with a Step, so that the lanes of a warp stand at one line together, and with a mark for
/// breakpoints to land on. A new scope within a line gets a mark too, since gdb sets a breakpoint in each.
///   x = load ...  ; line 4   =>   sync(Step)  ; no line
///                                 call @line_mark()  ; line 4
///                                 x = load ...  ; line 4
void markLines(llvm::Module& module);

inline constexpr llvm::StringLiteral kLineMark = "heddle_line_mark";

/// A place in the function that belongs to no line.
llvm::DebugLoc noLineIn(const llvm::Function& function);

}  // namespace heddle::debugger
