#include "engine/thread/context.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace heddle::thread {

void Context::faultIf(llvm::Value* condition, llvm::function_ref<void()> fault) const {
  if (condition == ir.getFalse()) return;
  llvm::Instruction* next = &*ir.GetInsertPoint();
  llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(condition, next, /*Unreachable=*/true);
  ir.SetInsertPoint(end->getParent());
  end->eraseFromParent();
  fault();
  ir.SetInsertPoint(next);
}

}  // namespace heddle::thread
