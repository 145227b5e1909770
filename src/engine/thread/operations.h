// Turns the operations of one function into plain LLVM IR.
#pragma once

#include "engine/ir/kernel.h"
#include "engine/thread/lockstep.h"

namespace heddle::thread {

/// The parameters that every function has before its own. The kernel has only the first two.
enum HiddenParameter : unsigned {
  kBlockParameter,
  kThreadParameter,
  kLocalTopParameter,    ///< i32: where the callers' local objects end.
  kStackLimitParameter,  ///< i64: the lowest address that the CPU's stack may reach.
  kHiddenParameters,
};

/// Marks the calls in which a thread may be suspended. Their last argument is an abi::Sync.
inline constexpr llvm::StringLiteral kParksAttribute = "heddle-parks";

struct Program {
  const ir::ThreadKernel& kernel;
  llvm::Function* entry;
  Points points;
  uint32_t exchangeWords;
  bool calleesSuspend = false;
};

/// `function` has its hidden parameters, and its calls have placeholders for those of their callees.
/// Gives the local memory that one call of it adds to the kernel's.
uint32_t lowerOperations(llvm::Function& function, const Program& program);

}  // namespace heddle::thread
