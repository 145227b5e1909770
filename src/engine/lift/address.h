// Where an instruction's memory operand points, and the accesses that families make there.
#pragma once

#include "engine/lift/lifter.h"

namespace heddle::lift {

struct Address {
  abi::Space space;
  Value value;

  /// `bytes` is an unsigned integer of any width.
  Address plus(Value bytes) const { return {space, value + bytes.resized(value.width())}; }
  Address plus(uint32_t bytes) const { return {space, value + bytes}; }
};

/// Takes the next state space that the mnemonic names; without one, it is Generic.
abi::Space takeSpace(Lifter& lifter, const Instruction& inst);
/// From modifiers such as .acquire and .gpu. The space is left open.
ir::Access takeOrdering(const Instruction& inst, ir::Order order, ir::Scope scope);

/// An operand such as `[name+4]`, or a bare one, as an address in `space`.
Address readAddress(Lifter& lifter, const Operand& operand, abi::Space space);

/// An operand that lies in shared memory, by whatever address, as an offset there.
Value readSharedAddress(Lifter& lifter, const Operand& operand);
Value toGeneric(Address address);

/// These take their space from the address.
Values load(Address address, llvm::Type* element, unsigned count, ir::Access access = {});
void store(Address address, llvm::ArrayRef<Value> elements, ir::Access access = {});
Value atomic(Address address, llvm::ArrayRef<Value> operands, ir::Access access);

/// The operation that `atom`, `red` or a reducing copy names.
ir::AtomicKind takeAtomicKind(const Instruction& inst);

}  // namespace heddle::lift
