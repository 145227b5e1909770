#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "engine/instrument/notes.h"
#include "engine/instrument/passes.h"
#include "engine/ir/walk.h"

namespace heddle::ir {
namespace {

bool isLaunch(const Operation& operation) { return operation.is(abi::Service::Launch); }

bool mayLaunch(llvm::Instruction& instruction) {
  const Operation operation(&instruction);
  return operation ? isLaunch(operation)
                   : llvm::isa<llvm::CallInst>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction);
}

}  // namespace

void findAccessesAfterChildren(llvm::Function& kernel) {
  if (llvm::none_of(*kernel.getParent(),
                    [](llvm::Function& each) { return llvm::any_of(operationsOf(each), isLaunch); }))
    return;
  // The blocks after whose end a launch may come.
  llvm::SetVector<llvm::BasicBlock*> early;
  for (llvm::BasicBlock& block : kernel) {
    if (llvm::any_of(block, mayLaunch)) early.insert(llvm::pred_begin(&block), llvm::pred_end(&block));
  }
  for (size_t next = 0; next < early.size(); ++next) {
    llvm::BasicBlock* block = early[next];
    early.insert(llvm::pred_begin(block), llvm::pred_end(block));
  }
  for (llvm::BasicBlock& block : kernel) {
    if (early.contains(&block)) continue;
    for (llvm::Instruction& instruction : llvm::reverse(block)) {
      if (mayLaunch(instruction)) break;
      const Operation operation(&instruction);
      if (operation.accessesMemory() && operation.access().space == abi::Space::Global)
        kAfterChildrenNote.set(instruction);
    }
  }
}

}  // namespace heddle::ir
