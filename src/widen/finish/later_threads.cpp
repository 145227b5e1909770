#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "widen/analysis/evolution.h"
#include "widen/finish/finish.h"

namespace heddle::widen {

void prefetchForLaterThreads(llvm::Function& entry) {
  constexpr int64_t kAheadBytes = 1024;
  constexpr uint64_t kLongestStep = 16;
  Evolution analyses(entry);
  llvm::SCEVExpander expander(analyses.evolution, entry.getDataLayout(), "ahead");
  for (const llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || loop->getLoopPreheader() == nullptr) continue;
    llvm::Instruction* before = loop->getLoopPreheader()->getTerminator();
    for (llvm::BasicBlock* block : loop->blocks()) {
      for (llvm::Instruction& inst : *block) {
        auto* load = llvm::dyn_cast<llvm::LoadInst>(&inst);
        const auto* walk =
            load != nullptr
                ? llvm::dyn_cast<llvm::SCEVAddRecExpr>(analyses.evolution.getSCEV(load->getPointerOperand()))
                : nullptr;
        if (walk == nullptr || walk->getLoop() != loop || !expander.isSafeToExpand(walk->getStart()) ||
            analyses.evolution.getUnsignedRangeMax(walk->getStepRecurrence(analyses.evolution)).ugt(kLongestStep))
          continue;
        llvm::IRBuilder<> ir(before);
        llvm::Value* line =
            ir.CreatePtrAdd(expander.expandCodeFor(walk->getStart(), ir.getPtrTy(), before), ir.getInt64(kAheadBytes));
        ir.CreateIntrinsic(llvm::Intrinsic::prefetch, {line->getType()},
                           {line, ir.getInt32(0), ir.getInt32(3), ir.getInt32(1)});
      }
    }
  }
}

}  // namespace heddle::widen
