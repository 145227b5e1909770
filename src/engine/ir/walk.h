// Finding and replacing operations.
#pragma once

#include <llvm/IR/InstIterator.h>

#include <vector>

#include "engine/ir/ops.h"

namespace heddle::ir {

/// The function's operations in order, as a list that stays good while others of them are rewritten.
inline std::vector<Operation> operationsOf(llvm::Function& function) {
  std::vector<Operation> operations;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (const Operation operation(&instruction); operation) operations.push_back(operation);
  }
  return operations;
}

/// `value` is null for an operation that has no result.
inline void replace(const Operation& operation, llvm::Value* value) {
  if (value != nullptr) operation.call()->replaceAllUsesWith(value);
  operation.call()->eraseFromParent();
}

}  // namespace heddle::ir
