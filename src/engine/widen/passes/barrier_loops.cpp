#include <llvm/Transforms/Utils/LoopUtils.h>

#include "engine/ir/evolution.h"
#include "engine/ir/ops.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {

void markBarrierLoops(llvm::Function& kernel) {
  constexpr unsigned kMostTurns = 16;
  constexpr unsigned kMostInstructions = 600;
  ir::Evolution analyses(kernel);
  for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    unsigned size = 0;
    bool syncs = false;
    for (const llvm::BasicBlock* block : loop->blocks()) {
      size += block->size();
      syncs |=
          llvm::any_of(*block, [](const llvm::Instruction& inst) { return ir::Operation(&inst).is(ir::Op::Sync); });
    }
    const unsigned turns = syncs && loop->isInnermost() ? analyses.evolution.getSmallConstantTripCount(loop) : 0;
    if (turns == 0 || turns > kMostTurns || turns * size > kMostInstructions) continue;
    // This replaces what LLVM may have noted about not unrolling it.
    loop->setLoopID(nullptr);
    llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", turns);
  }
}

}  // namespace heddle::widen
