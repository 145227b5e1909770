// What the instructions of the tensor cores share. abi/matrix.h says which lane holds which element.
#pragma once

#include "abi/tiles.h"
#include "engine/lift/lifter.h"

namespace heddle::lift {

struct MatrixShape {
  unsigned m = 0, n = 0, k = 0;
};

/// From a modifier such as .m16n8k16.
MatrixShape takeShape(const Instruction& inst);
/// The types are those of D, A, B and C, as in a mnemonic. It also takes the modifiers that say how to add.
abi::MatrixProduct productOf(const Instruction& inst, MatrixShape shape, std::array<Type, 4> types);
/// Defines operand 0 from the next three, and for a sparse A from the two after those.
void multiply(Lifter& lifter, const Instruction& inst, abi::MatrixProduct product);

template <class Form>
Values onTiles(Lifter& lifter, abi::TileOp op, Form form, llvm::ArrayRef<Value> words) {
  return lifter.wrap(ir::tile(lifter.builder(), op, abi::pack(form), unwrap(words)));
}

}  // namespace heddle::lift
