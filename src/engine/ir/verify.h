// heddle's own verifier, which knows what LLVM's does not: the table of operations, and what each stage has achieved.
#pragma once

#include <llvm/IR/Module.h>

#include <cstdint>
#include <string>

namespace heddle::ir {

/// What a stage makes true of the module, and all later ones keep so. A set of them is their sum.
enum Invariant : uint32_t {
  kInlined = 1,       ///< There is no alloca, and no value is a pointer.
  kResolved = 2,      ///< No access is generic, and there is no Op::ToGeneric.
  kProbed = 4,        ///< There is no Op::Mark.
  kPlaced = 8,        ///< There is no Op::Shared.
  kTiled = 4096,      ///< There is no Op::Tile.
  kReducible = 16,    ///< There is no switch, and each cycle is a loop with a preheader.
  kOneLatch = 32,     ///< Each loop has one latch, which only jumps back.
  kExposed = 64,      ///< Only calls give structures, and nothing has a flag that allows poison.
  kWordLocals = 128,  ///< No access to local memory is wider than a word.
  kDecomposed = 256,  ///< The address of each global access is an Op::Address.
  kSyncsEnd = 512,    ///< Each Sync that may wait ends its basic block.
  kClosed = 1024,     ///< Values leave loops by phis alone.
  /// It is thread IR no longer, and all of the above are void: no operation is left.
  kLowered = 2048,
};

/// Gives a sentence and the instruction for the first fault, or nothing. The module must pass LLVM's verifier.
std::string findFault(llvm::Module& module, uint32_t invariants);

}  // namespace heddle::ir
