// Functions of the module that generated code calls in place of a second copy of some code.
#pragma once

#include "engine/widen/emit/group.h"

namespace heddle::widen {

using HelperBody = llvm::function_ref<void(llvm::IRBuilder<>&, llvm::ArrayRef<llvm::Value*> parameters)>;

/// Calls a function that saves every register that it uses, so that the code around the call keeps its vectors in
/// registers. `body` makes it at the first call. Without a `result` it never returns, and saves nothing.
llvm::CallInst* callHelper(Group& group, const llvm::Twine& name, llvm::Type* result,
                           llvm::ArrayRef<llvm::Value*> arguments, HelperBody body);

/// For the active lanes in ascending order, moves `bytes` bytes between `base + indices[lane] * scale` and the lane's
/// place in `buffer`.
struct LaneMove {
  llvm::Value* base;
  llvm::Value* indices;
  uint64_t scale;
  llvm::Value* buffer;
  unsigned bytes;
  bool isStore;
  /// The next tile mostly lies further along the same rows, which are too far apart for the CPU to notice.
  bool looksAlongRows = false;
};
void moveLanes(Group& group, const LaneMove& move, AliasScope scope);

}  // namespace heddle::widen
