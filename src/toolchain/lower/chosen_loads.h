// A load from a local object or from elsewhere, as `*(isInside ? source : zeros)` has it.
#pragma once

namespace llvm {
class PassBuilder;
}

namespace heddle::compiler {

/// Loads each side by itself, so that the local object can stay in registers, and the other load knows its space.
///   load (select c, p, local)  =>  x = load local;  if (c) x = load p
void addChosenLoadStep(llvm::PassBuilder& builder);

}  // namespace heddle::compiler
