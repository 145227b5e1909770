// Which spaces a generic address may point into, judged by where its value comes from.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

#include "engine/ir/ops.h"

namespace heddle::ir {

/// A window's address is born only at a ToGeneric. This follows such values through the module, and notes which
/// windows escape into memory, to other lanes or to other functions. A value from there may be in those windows alone.
class Origins {
 public:
  explicit Origins(llvm::Module& module);

  /// `space` is Global or a windowed one.
  bool mayBeIn(const llvm::Value* address, abi::Space space) const;

 private:
  using Set = uint8_t;

  Set of(const llvm::Value* value) const;
  Set derive(const llvm::Instruction& instruction) const;
  Set deriveOperation(const Operation& operation) const;
  void follow(llvm::Function& function);
  void noteEscapes(const llvm::Instruction& instruction);

  llvm::DenseMap<const llvm::Value*, Set> sets_;
  Set escaped_ = 0;
};

}  // namespace heddle::ir
