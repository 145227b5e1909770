#include <llvm/IR/CFG.h>

#include "engine/instrument/notes.h"
#include "engine/instrument/passes.h"
#include "engine/ir/walk.h"

namespace heddle::ir {
namespace {

/// The accesses of shared memory that a thread may make from `start` on, until it comes to a barrier.
std::vector<Operation> sharedAccessesFrom(llvm::Instruction* start) {
  std::vector<Operation> accesses;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> entered;
  llvm::SmallVector<llvm::Instruction*> work = {start};
  while (!work.empty()) {
    for (llvm::Instruction* at = work.pop_back_val(); at != nullptr; at = at->getNextNode()) {
      const Operation operation(at);
      if (operation.is(abi::SyncKind::BlockBarrier)) break;
      if (operation.accessesMemory() && operation.access().space == abi::Space::Shared) accesses.push_back(operation);
      if (!at->isTerminator()) continue;
      for (llvm::BasicBlock* next : llvm::successors(at)) {
        if (entered.insert(next).second) work.push_back(&next->front());
      }
    }
  }
  return accesses;
}

}  // namespace

void findQuietLoads(llvm::Function& kernel) {
  llvm::DenseSet<llvm::Instruction*> quiet;
  llvm::SmallVector<llvm::Instruction*> starts = {&kernel.getEntryBlock().front()};
  for (const Operation& operation : operationsOf(kernel)) {
    // These write without a store of this block's.
    if (operation.is(abi::Server::Cluster) || kCopyNote.isOn(*operation.call()) ||
        (operation.is(Op::Tile) && operation.detailAs<abi::TileOp>() == abi::TileOp::Store))
      return;
    if (operation.is(abi::SyncKind::BlockBarrier)) starts.push_back(operation.call()->getNextNode());
    if (operation.is(Op::Load) && operation.access().space == abi::Space::Shared) quiet.insert(operation.call());
  }
  for (llvm::Instruction* start : starts) {
    const std::vector<Operation> accesses = sharedAccessesFrom(start);
    llvm::SmallVector<uint32_t> written;
    for (const Operation& access : accesses) {
      const uint32_t object = kObjectNote.of(*access.call());
      if (!access.is(Op::Load) && !llvm::is_contained(written, object)) written.push_back(object);
    }
    if (written.empty()) continue;
    for (const Operation& access : accesses) {
      const uint32_t object = kObjectNote.of(*access.call());
      if (object == abi::kNoIndex || llvm::is_contained(written, object) ||
          llvm::is_contained(written, abi::kNoIndex)) {
        quiet.erase(access.call());
      }
    }
  }
  for (llvm::Instruction* load : quiet) kQuietNote.set(*load);
}

}  // namespace heddle::ir
