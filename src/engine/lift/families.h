// The functions that state the meaning of instructions, one for each family in the table of opcodes.
#pragma once

#include "engine/lift/lifter.h"

namespace heddle::lift {

using Family = void(Lifter& lifter, const Instruction& inst);

// NOLINTBEGIN(readability-redundant-declaration)
#define LIFTED(opcode, name, family, kind) Family lift##family;
#define REFUSED(opcode, name, feature)
#include "ptx/opcodes.inc"
// NOLINTEND(readability-redundant-declaration)

/// Also takes the opcodes that floats share with integers.
Family liftFloat;

/// `st.async` and `red.async`, and fences between proxies.
Family liftAsyncStore, liftProxyFence;
/// `cp.async.bulk.tensor` and its kin.
Family liftTensorCopy;

/// The value of `%tid.x` and its like, in the register's own width.
Value readSpecialRegister(Lifter& lifter, const Operand& operand);

/// Calls a function that the device supplies, such as vprintf. Gives its result, if it has one.
std::optional<Value> callSystem(Lifter& lifter, std::string_view name, llvm::ArrayRef<Operand> arguments);

}  // namespace heddle::lift
