#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include "ir/ops.h"
#include "ir/probes/passes.h"

namespace heddle::ir {
namespace {

/// Each copy of a probe takes time to compile, so only small kernels are worth it.
constexpr unsigned kLargestUnrolledKernel = 600;
constexpr unsigned kMostUnrolledProbes = 64;

/// Its probes, if all are for loads of shared memory. Otherwise 0.
unsigned countTileLoads(const llvm::Loop& loop) {
  unsigned loads = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      const Operation operation(&instruction);
      if (!operation.accessesMemory() && !operation.is(Op::Sync) && !operation.is(Op::Service)) continue;
      if (!operation.is(Op::Load) || operation.access().space != abi::Space::Shared) return 0;
      ++loads;
    }
  }
  return loads;
}

}  // namespace

void markTileLoops(llvm::Function& function) {
  if (function.getInstructionCount() > kLargestUnrolledKernel) return;
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  const llvm::TargetLibraryInfoImpl library(llvm::Triple(function.getParent()->getTargetTriple()));
  llvm::TargetLibraryInfo libraryInfo(library);
  llvm::AssumptionCache assumptions(function);
  llvm::ScalarEvolution evolution(function, libraryInfo, assumptions, dominators, loops);
  llvm::LLVMContext& context = function.getContext();
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    // A loop that tests first has one trip more than its body.
    const uint64_t trips = loop->isInnermost() ? evolution.getSmallConstantTripCount(loop) : 0;
    const uint64_t probes = trips > 1 ? (trips - 1) * countTileLoads(*loop) : 0;
    if (probes == 0 || probes > kMostUnrolledProbes) continue;
    llvm::MDNode* unroll = llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.full"));
    loop->setLoopID(llvm::makePostTransformationMetadata(context, nullptr, {}, {unroll}));
  }
}

}  // namespace heddle::ir
