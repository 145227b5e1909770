#include "engine/widen/widen.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/ir/walk.h"
#include "engine/widen/analysis/cost.h"
#include "engine/widen/emit/entry.h"
#include "engine/widen/emit/spacing.h"
#include "engine/widen/finish/finish.h"
#include "engine/widen/passes/passes.h"

namespace heddle::widen {
namespace {

constexpr llvm::StringLiteral kSimplify = "function(instcombine<no-verify-fixpoint>,simplifycfg,early-cse)";
/// A known block size often gives a loop a known length.
constexpr llvm::StringLiteral kUnroll = "function(loop(loop-unroll-full),instsimplify,simplifycfg)";
constexpr llvm::StringLiteral kMakeReducible =
    "function(lower-switch,fix-irreducible,simplifycfg,lower-switch,loop-simplify)";
constexpr llvm::StringLiteral kToSsa = "function(simplifycfg,mem2reg,instsimplify,adce,simplifycfg)";
constexpr llvm::StringLiteral kStraighten =
    "function(sroa,instsimplify,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";
constexpr llvm::StringLiteral kOptimise =
    "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm<allowspeculation>),"
    "loop(indvars,loop-unroll-full),correlated-propagation,instcombine<no-verify-fixpoint>,simplifycfg,early-cse<"
    "memssa>,"
    "loop-mssa(licm<allowspeculation>),adce,simplifycfg)";

using MayMeetAt = llvm::function_ref<bool(const llvm::BasicBlock*)>;

/// A barrier of ours may go only where it is certain to cost no more than a loop over the groups. If the kernel has
/// such places, `add` is told which.
void addBarriers(const ir::ThreadKernel& kernel, llvm::function_ref<void(MayMeetAt)> add) {
  llvm::Function& function = *kernel.function;
  const auto needsOwnOrder = [](const ir::Operation& operation) {
    if (operation.accessesMemory()) return operation.access().order == ir::Order::Volatile;
    return operation.is(ir::Op::Probe) || operation.is(ir::Op::Service);
  };
  const Geometry warps = Geometry::warps(kernel.block);
  if (warps.groups() < 2 || llvm::any_of(ir::operationsOf(function), needsOwnOrder)) return;
  closeLoops(function);
  const Order order(function);
  const Divergence inBlock(order, warps, Among::Block);
  const auto mayMeetAt = [&](const llvm::BasicBlock* block) {
    return order.place(block) != Order::kExit && inBlock.pending(order.place(block)).empty();
  };
  for (const ir::Operation& operation : ir::operationsOf(function)) {
    if (!operation.is(ir::Op::Sync) || abi::isCollective(operation.detailAs<abi::Sync>())) continue;
    if (operation.detailAs<abi::Sync>() != abi::Sync::Barrier || !mayMeetAt(operation.call()->getParent())) return;
  }
  add(mayMeetAt);
}

void finishEarlyReads(const ir::ThreadKernel& kernel) {
  const llvm::SmallVector<llvm::Instruction*> ends = findEarlyReads(*kernel.function);
  if (ends.empty()) return;
  addBarriers(kernel, [&](MayMeetAt) {
    for (llvm::Instruction* end : ends) {
      llvm::IRBuilder<> ir(end);
      ir::sync(ir, abi::Sync::Barrier);
    }
  });
}

void marchTogether(const ir::ThreadKernel& kernel) {
  llvm::Function& function = *kernel.function;
  if (!kernel.block || llvm::LoopInfo(llvm::DominatorTree(function)).empty()) return;
  addBarriers(kernel, [&](MayMeetAt mayMeetAt) {
    if (!marchGridStrideLoops(function, mayMeetAt)) return;
    ir::runLlvmPasses(*function.getParent(), "function(loop-simplify)");
    isolateLatches(function);
  });
}

void canonicalise(const ir::ThreadKernel& kernel, llvm::TargetMachine& machine, const ir::Stages& stages) {
  llvm::Function& function = *kernel.function;
  llvm::Module& module = *function.getParent();
  const auto llvmPasses = [&](llvm::StringRef pipeline) {
    return [&, pipeline] { ir::runLlvmPasses(module, pipeline, &machine); };
  };
  stages.optimise("bound-indices", module, [&] { boundIndices(kernel); });
  stages.optimise("narrow-arithmetic", module, [&] { narrowArithmetic(function); });
  if (kernel.block) {
    stages.optimise("unroll", module, [&] {
      ir::runLlvmPasses(module, "function(instsimplify,simplifycfg,loop-simplify)");
      markBarrierLoops(function);
      ir::runLlvmPasses(module, kUnroll, &machine);
    });
  }
  stages.optimise("simplify", module, llvmPasses(kSimplify));
  stages.run("make-reducible", module, llvmPasses(kMakeReducible));
  stages.run("isolate-latches", module, [&] { isolateLatches(function); });
  stages.run("expose", module, [&] { expose(function); });

  stages.run("split-local-accesses", module, [&] { splitLocalAccesses(function); });
  stages.run("yield-in-polling-loops", module, [&] { yieldInPollingLoops(function); });
  stages.optimise("finish-early-reads", module, [&] { finishEarlyReads(kernel); });
  stages.optimise("march-together", module, [&] { marchTogether(kernel); });
  stages.optimise("split-inductions", module, [&] { splitInductions(function); });
  stages.run("decompose-addresses", module, [&] { decomposeAddresses(function); });
  stages.optimise("look-ahead", module, [&] { lookAhead(function); });
  stages.run("remove-dead-code", module, [&] {
    ir::runLlvmPasses(module, "function(adce)");
    llvm::EliminateUnreachableBlocks(function);
  });
  stages.run("end-blocks-at-syncs", module, [&] { endBlocksAtSyncs(function); });
  stages.run("close-loops", module, [&] { closeLoops(function); });
}

/// Where the lanes of a row would write far apart and those of a column side by side, this swaps the block's axes.
Geometry regroup(ir::ThreadKernel& kernel, Cpu cpu) {
  constexpr double kWorthSwapping = 0.8;
  const Order order(*kernel.function);
  const Grouping along = chooseGrouping(kernel, order, cpu);
  if (!along.cost || kernel.block->y < 8) return along.geometry;
  swapAxes(kernel);
  const Grouping down = chooseGrouping(kernel, order, cpu);
  if (down.cost && *down.cost < kWorthSwapping * *along.cost) return down.geometry;
  swapAxes(kernel);
  return along.geometry;
}

std::string describe(const Geometry& geometry, const Sites& sites) {
  const std::string groups =
      geometry.isScalar() ? "one thread at a time" : std::to_string(geometry.width) + " threads at a time";
  return groups + (sites.reduceToLoops() ? ", in plain loops" : ", as resumable warps");
}

}  // namespace

Status accepts(const ir::ThreadKernel& kernel) {
  for (const llvm::Instruction& inst : llvm::instructions(kernel.function)) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&inst);
    if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call) || ir::Operation(call)) continue;
    return Error{"it calls `" + call->getCalledFunction()->getName().str() +
                 "`, which is recursive or too large to inline"};
  }
  return {};
}

ir::LoweredKernel widen(ir::ThreadKernel kernel, llvm::TargetMachine& machine, const ir::Stages& stages) {
  llvm::Module& module = *kernel.function->getParent();
  canonicalise(kernel, machine, stages);

  const Cpu cpu = Cpu::of(machine);
  const Geometry geometry = stages.enabled("regroup") ? regroup(kernel, cpu) : Geometry::warps(kernel.block);
  const Order order(*kernel.function);
  const bool hasLoops = !order.loops().empty();
  const Divergence divergence(order, geometry, Among::Group);
  if (stages.dump) divergence.print(llvm::errs() << "; ---- shapes ----\n");
  const Sites sites(divergence, geometry,
                    stages.enabled("reduce-to-loops") ? Sites::Wish::Loops : Sites::Wish::Resumable);

  const Body body = emitBody(kernel, divergence, sites, geometry, cpu,
                             stages.enabled("assume-arena") ? Reach::Arena : Reach::Anywhere);
  llvm::SmallVector<unsigned> perTurn(sites.size() + 1, 1);
  if (stages.enabled("unroll-groups")) perTurn = groupsPerTurn(divergence, sites, geometry, cpu);
  llvm::Function* entry =
      sites.reduceToLoops() ? emitBlockLoops(body, divergence, sites, geometry, perTurn) : emitResumeWarp(body);
  llvm::DISubprogram* source = kernel.function->getSubprogram();
  kernel.function->eraseFromParent();
  stages.run("widen", module, [&] { body.function->setSubprogram(source); });
  stages.run("to-ssa", module, [&] {
    ir::runLlvmPasses(module, kToSsa);
    resolveSpacing(*body.function);
  });
  stages.run("inline-groups", module, [&] {
    inlineBody(body, *entry);
    entry->setSubprogram(source);
  });
  if (sites.reduceToLoops())
    stages.optimise("hoist-invariants", module, [&] { hoistInvariants(*entry, kernel.parameterBytes); });
  if (sites.size() > 0 && llvm::is_contained(perTurn, geometry.groups())) {
    stages.optimise("forward-shared", module, [&] {
      ir::runLlvmPasses(module, kStraighten, &machine);
      forwardShared(*entry, cpu);
    });
  }
  stages.optimise("optimise", module, [&] { ir::runLlvmPasses(module, kOptimise, &machine); });
  if (hasLoops) {
    stages.optimise("hoist-bounds-tests", module, [&] {
      ir::runLlvmPasses(module, "function(loop-simplify,lcssa)");

      hoistBoundsTests(*entry);
      ir::runLlvmPasses(module, "function(simplifycfg,sink,dce)", &machine);
    });
    stages.optimise("tighten-loops", module, [&] {
      foldLatches(*entry);
      if (!geometry.isScalar()) return;
      // The machine's own strength reduction is off, since only scalar code gains from it.
      ir::runLlvmPasses(module, "function(loop(loop-reduce),loop-simplify)", &machine);
      countToZero(*entry);
      testIndices(*entry);
      ir::runLlvmPasses(module, "function(adce)");
    });
  }
  stages.optimise("interleave-groups", module, [&] { interleaveGroups(*entry); });
  if (cpu.hasAvx512) stages.run("seal-masks", module, [&] { sealMergedMasks(*entry); });
  return {.entry = entry,
          .form = sites.reduceToLoops() ? abi::Form::Blocks : abi::Form::Warps,
          .note = describe(geometry, sites),
          .lanes = geometry.block ? geometry.groups() * geometry.width : 0,
          .localBytes = kernel.localBytes,
          .savedBytes = body.savedBytes,
          .exchangeWords = body.exchangeWords};
}

}  // namespace heddle::widen
