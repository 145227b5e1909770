#include "widen/widen.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "widen/analysis/cost.h"
#include "widen/emit/entry.h"
#include "widen/passes/passes.h"

namespace heddle::widen {
namespace {

constexpr llvm::StringLiteral kSimplify = "function(instcombine<no-verify-fixpoint>,simplifycfg,early-cse)";
/// A known block size often gives a loop a known length.
constexpr llvm::StringLiteral kUnroll = "function(loop(loop-unroll-full),instsimplify,simplifycfg)";
constexpr llvm::StringLiteral kMakeReducible =
    "function(lower-switch,fix-irreducible,simplifycfg,lower-switch,loop-simplify)";
constexpr llvm::StringLiteral kToSsa = "function(simplifycfg,mem2reg,instsimplify,adce,simplifycfg)";
constexpr llvm::StringLiteral kOptimise =
    "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm<allowspeculation>),"
    "loop(indvars,loop-unroll-full),correlated-propagation,instcombine<no-verify-fixpoint>,simplifycfg,early-cse<"
    "memssa>,"
    "loop-mssa(licm<allowspeculation>),adce,simplifycfg)";

void canonicalise(const ir::ThreadKernel& kernel, llvm::TargetMachine& machine, const ir::Stages& stages) {
  llvm::Function& function = *kernel.function;
  llvm::Module& module = *function.getParent();
  const auto llvmPasses = [&](llvm::StringRef pipeline) {
    return [&, pipeline] { ir::runLlvmPasses(module, pipeline, &machine); };
  };
  stages.optimise("bound-indices", module, [&] { boundIndices(kernel); });
  stages.optimise("narrow-arithmetic", module, [&] { narrowArithmetic(function); });
  if (kernel.block) stages.optimise("unroll", module, llvmPasses(kUnroll));
  stages.optimise("simplify", module, llvmPasses(kSimplify));
  stages.run("make-reducible", module, llvmPasses(kMakeReducible));
  stages.run("isolate-latches", module, [&] { isolateLatches(function); });
  stages.run("expose", module, [&] { expose(function); });
  stages.optimise("split-inductions", module, [&] { splitInductions(function); });
  stages.run("split-local-accesses", module, [&] { splitLocalAccesses(function); });
  stages.run("yield-in-polling-loops", module, [&] { yieldInPollingLoops(function); });
  stages.run("decompose-addresses", module, [&] { decomposeAddresses(function); });
  stages.run("remove-dead-code", module, llvmPasses("function(adce)"));
  stages.run("end-blocks-at-syncs", module, [&] { endBlocksAtSyncs(function); });
  stages.run("close-loops", module, [&] { closeLoops(function); });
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

ir::LoweredKernel widen(const ir::ThreadKernel& kernel, llvm::TargetMachine& machine, const ir::Stages& stages) {
  llvm::Module& module = *kernel.function->getParent();
  canonicalise(kernel, machine, stages);

  const Cpu cpu = Cpu::of(machine);
  const Order order(*kernel.function);
  const Geometry geometry =
      stages.enabled("regroup") ? chooseGeometry(kernel, order, cpu) : Geometry::warps(kernel.block);
  const Divergence divergence(order, geometry, Among::Group);
  if (stages.dump) divergence.print(llvm::errs() << "; ---- shapes ----\n");
  Sites sites(divergence, geometry);
  if (!stages.enabled("reduce-to-loops")) sites.keepResumable();

  const Body body = emitBody(kernel, divergence, sites, geometry, cpu);
  llvm::Function* entry =
      sites.reduceToLoops() ? emitBlockLoops(body, divergence, sites, geometry) : emitResumeWarp(body);
  llvm::DISubprogram* source = kernel.function->getSubprogram();
  kernel.function->eraseFromParent();
  stages.run("widen", module, [&] { body.function->setSubprogram(source); });
  stages.run("to-ssa", module, [&] { ir::runLlvmPasses(module, kToSsa); });
  stages.run("inline-groups", module, [&] {
    inlineBody(body);
    entry->setSubprogram(source);
  });
  stages.optimise("optimise", module, [&] { ir::runLlvmPasses(module, kOptimise, &machine); });
  return {.entry = entry,
          .form = sites.reduceToLoops() ? abi::Form::Blocks : abi::Form::Warps,
          .note = describe(geometry, sites),
          .lanes = geometry.block ? geometry.groups() * geometry.width : 0,
          .localBytes = kernel.localBytes,
          .savedBytes = body.savedBytes,
          .exchangeWords = body.exchangeWords};
}

}  // namespace heddle::widen
