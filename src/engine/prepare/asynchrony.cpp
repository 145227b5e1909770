#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/instrument/notes.h"
#include "engine/ir/walk.h"
#include "engine/prepare/passes.h"

namespace heddle::ir {

void dropOrdering(llvm::Function& function) {
  for (const Operation& operation : operationsOf(function)) {
    // Unless it counts, such an arrival only holds a phase open until the copies are done.
    const bool onlyHolds = operation.is(abi::Service::ArriveAfterCopies) && operation.constant(1) == 0;
    if (onlyHolds || operation.is(abi::ServiceEffect::Orders)) replace(operation, nullptr);
  }
}

void spellOutCopies(llvm::Function& function, Copies which) {
  for (const Operation& copy : operationsOf(function)) {
    if (!copy.is(abi::Service::Copy)) continue;
    if (which == Copies::WholeWords && (copy.constant(2) != sizeof(uint32_t) || copy.operand(3) != copy.operand(2)))
      continue;
    llvm::IRBuilder<> ir(copy.call());
    const auto [target, source, bytes, taken] =
        std::tuple(copy.operand(0), copy.operand(1), copy.operand(2), copy.operand(3));
    const Access shared = {.space = abi::Space::Shared}, global = {.space = abi::Space::Global};
    const unsigned words = copy.constant(2) / sizeof(uint32_t);
    const auto fill = [&](llvm::Value* address, const Values& values) {
      store(ir, shared, address, values);
      kCopyNote.set(*ir.GetInsertPoint()->getPrevNode());
    };
    llvm::Instruction *whole = copy.call(), *part = nullptr;
    if (taken != bytes) llvm::SplitBlockAndInsertIfThenElse(ir.CreateICmpEQ(taken, bytes), copy.call(), &whole, &part);
    ir.SetInsertPoint(whole);
    fill(target, load(ir, global, source, ir.getInt32Ty(), words));
    if (part != nullptr) {
      ir.SetInsertPoint(part);
      fill(target, Values(words, ir.getInt32(0)));
      llvm::Instruction* some = llvm::SplitBlockAndInsertIfThen(ir.CreateIsNotNull(taken), part, /*Unreachable=*/false);
      const auto [body, index] = llvm::SplitBlockAndInsertSimpleForLoop(taken, some);
      ir.SetInsertPoint(body);
      ir.SetCurrentDebugLocation(copy.call()->getDebugLoc());
      llvm::Value* from = ir.CreateAdd(source, ir.CreateZExt(index, ir.getInt64Ty()));
      fill(ir.CreateAdd(target, index), load(ir, global, from, ir.getInt8Ty()));
      // Nothing in thread IR may give poison.
      for (llvm::Instruction& each : *body->getParent()) each.dropPoisonGeneratingFlags();
    }
    replace(copy, nullptr);
  }
}

void reachCluster(llvm::Function& function) {
  for (const Operation& access : operationsOf(function)) {
    if (!access.accessesMemory() || access.access().space != abi::Space::Shared) continue;
    llvm::IRBuilder<> ir(access.call());
    llvm::Value* start = ir.CreateMul(special(ir, Special::ClusterRank), ir.getInt32(abi::kClusterStride));
    access.setOperand(0, ir.CreateAdd(access.operand(0), start));
  }
}

}  // namespace heddle::ir
