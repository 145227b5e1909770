#include "engine/widen/widen.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/widen/emit/entry.h"
#include "engine/widen/emit/spacing.h"
#include "engine/widen/finish/finish.h"
#include "engine/widen/passes/passes.h"
#include "engine/widen/plan/expose_patterns.h"
#include "engine/widen/plan/marks.h"
#include "engine/widen/plan/plan.h"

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
constexpr llvm::StringLiteral kCleanUp = "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg)";
constexpr llvm::StringLiteral kSimplifyLoops =
    "function(loop-mssa(licm<allowspeculation>),loop(indvars,loop-unroll-full),correlated-propagation,instcombine<no-"
    "verify-fixpoint>,simplifycfg,early-cse<memssa>)";
constexpr llvm::StringLiteral kHoist = "function(loop-mssa(licm<allowspeculation>),adce,simplifycfg)";
/// Each bounds test leaves its loops, and LLVM's analysis of a loop is quadratic in its exits.
constexpr long kMostFaults = 512;

/// What the stages hand on to each other. Its functions are those that take more than one call.
class Widening {
 public:
  Widening(ir::ThreadKernel& kernel, const Target& target, ir::LoweredKernel& lowered)
      : plan(kernel, target), kernel_(kernel), target_(target), lowered_(lowered) {}

  /// The kernel, and later the entry function.
  llvm::Function& function() const { return *kernel_.function; }
  void runLlvm(llvm::StringRef passes) const { ir::runLlvmPasses(*function().getParent(), passes, &target_.machine()); }

  void unroll() const {
    if (!kernel_.block) return;
    runLlvm("function(instsimplify,simplifycfg,loop-simplify)");
    markBarrierLoops(function());
    runLlvm(kUnroll);
  }

  void removeDeadCode() const {
    runLlvm("function(adce,loop-simplify)");
    llvm::EliminateUnreachableBlocks(function());
  }

  void emitGroups(llvm::raw_ostream* shapes) {
    if (shapes != nullptr) plan.divergence().print(*shapes << "; ---- shapes ----\n");
    const Geometry geometry = plan.geometry();
    const Sites& sites = plan.sites();
    body_ = emitBody(kernel_, plan.divergence(), sites, geometry, target_);
    lowered_.entry = sites.reduceToLoops()
                         ? emitBlockLoops(*body_, plan.divergence(), sites, geometry, plan.groupsPerIteration())
                         : emitResumeWarp(*body_);
    // LLVM aligns the stack only for what it knows of before it spills, and a spill across two lines is slow.
    if (!geometry.isScalar())
      lowered_.entry->addFnAttr(
          llvm::Attribute::getWithStackAlignment(function().getContext(), llvm::Align(4 * target_.registerLanes())));
    lowered_.form = sites.reduceToLoops() ? abi::Form::Blocks : abi::Form::Warps;
    lowered_.note = plan.describe();
    lowered_.lanes = geometry.block ? geometry.groups() * geometry.width : 0;
    lowered_.localBytes = kernel_.localBytes;
    lowered_.savedBytes = body_->savedBytes;
    lowered_.exchangeWords = body_->exchangeWords;
    lowered_.polls = llvm::any_of(sites.all(), [](const Site& site) { return site.sync.is(abi::SyncKind::Poll); });
    hasLoops_ = !plan.order().loops().empty();
    hasStraightRegion_ = sites.size() > 0 && llvm::is_contained(plan.groupsPerIteration(), geometry.groups());
    llvm::DISubprogram* source = function().getSubprogram();
    std::exchange(kernel_.function, lowered_.entry)->eraseFromParent();
    body_->function->setSubprogram(source);
  }

  void toSsa() const {
    runLlvm(kToSsa);
    for (llvm::Function& each : *function().getParent()) resolveSpacing(each);
  }

  void inlineGroups() const {
    if (!body_) return;
    llvm::DISubprogram* source = body_->function->getSubprogram();
    inlineBody(*body_, function());
    function().setSubprogram(source);
  }

  void forwardShared() const {
    if (!hasStraightRegion_) return;
    runLlvm(kStraighten);
    widen::forwardShared(function(), target_);
  }

  void optimise() const {
    runLlvm(kCleanUp);
    if (hasFewFaults()) runLlvm(kSimplifyLoops);
    runLlvm(kHoist);
  }

  void hoistBoundsTests() const {
    if (!hasLoops_ || !hasFewFaults()) return;
    runLlvm("function(loop-simplify,lcssa)");
    widen::hoistBoundsTests(function());
    runLlvm("function(simplifycfg,sink,dce)");
  }

  void tightenLoops() const {
    if (!hasLoops_) return;
    foldLatches(function());
    if (!plan.geometry().isScalar()) return;
    // The machine's own strength reduction is off, since only scalar code gains from it.
    runLlvm("function(loop(loop-reduce),loop-simplify)");
    countToZero(function());
    testIndices(function());
    runLlvm("function(adce)");
  }

  Plan plan;

 private:
  bool hasFewFaults() const {
    const auto faults = [](const llvm::BasicBlock& block) {
      return llvm::isa<llvm::UnreachableInst>(block.getTerminator());
    };
    return llvm::count_if(function(), faults) <= kMostFaults;
  }

  ir::ThreadKernel& kernel_;
  const Target& target_;
  ir::LoweredKernel& lowered_;
  std::optional<Body> body_;
  // These only spare the time of stages that would find nothing.
  bool hasLoops_ = true;
  bool hasStraightRegion_ = true;
};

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

ir::Pipeline pipeline(ir::ThreadKernel& kernel, const Target& target, ir::LoweredKernel& lowered,
                      llvm::raw_ostream* shapes) {
  using enum ir::Stage::Need;
  const auto w = std::make_shared<Widening>(kernel, target, lowered);
  const auto on = [w](void (*pass)(llvm::Function&)) { return [w, pass] { pass(w->function()); }; };
  const auto llvmPasses = [w](llvm::StringRef passes) { return [w, passes] { w->runLlvm(passes); }; };
  const auto inLoops = [w] { return w->plan.sites().reduceToLoops(); };
  // clang-format off
  return {
      {"narrow-arithmetic", kOptional, on(narrowArithmetic)},
      {"unroll", kOptional, [w] { w->unroll(); }},
      {"simplify", kOptional, llvmPasses(kSimplify)},
      {"drop-hidden-nans", kOptional, on(dropHiddenNans)},
      {"chain-products", kOptional, on(chainProducts)},
      {"make-reducible", kRequired, llvmPasses(kMakeReducible), ir::kReducible},
      {"isolate-latches", kRequired, on(isolateLatches), ir::kOneLatch},
      {"expose", kRequired, on(expose), ir::kExposed},
      {"split-local-accesses", kRequired, on(splitLocalAccesses), ir::kWordLocals},
      {"yield-in-polling-loops", kRequired, on(yieldInPollingLoops)},
      {"march-together", kOptional, [&] { marchGridStrideLoops(kernel); }},
      {"march-down-columns", kOptional, [&] { marchDownColumns(kernel); }},
      {"split-inductions", kOptional, on(splitInductions)},
      {"decompose-addresses", kRequired, on(decomposeAddresses), ir::kDecomposed},
      {"look-ahead", kOptional, on(lookAhead)},
      {"remove-dead-code", kRequired, [w] { w->removeDeadCode(); }},
      {"end-blocks-at-syncs", kRequired, on(endBlocksAtSyncs), ir::kSyncsEnd},
      {"close-loops", kRequired, on(closeLoops), ir::kClosed},

      {"regroup", kOptional, [&, w] { if (!kernel.shufflesWarps) w->plan.regroup(); }},
      {"expose-patterns", kOptional, [w] { exposePatterns(w->plan.order(), w->plan.geometry()); }},
      {"reduce-to-loops", kOptional, [&, w] { if (!kernel.shufflesWarps) w->plan.reduceToLoops(); }},
      {"unroll-groups", kOptional, [w] { w->plan.unrollGroups(); }},
      {"assume-arena", kOptional, [&, w] {
         if (kernel.reach == abi::Reach::Arena) lowered.pointerParameters = markArenaAccesses(w->plan.order());
       }},
      {"stream-stores", kOptional, [=, &target] {
         if (inLoops() && target.hasStreamingStores()) markStreamingStores(w->plan.order(), target.streamsRowsQuickly());
       }},
      {"defer-additions", kOptional, [=] { if (inLoops()) markDeferredAdditions(w->plan.order()); }},

      {"emit-groups", kRequired, [=] { w->emitGroups(shapes); }, ir::kLowered},
      {"to-ssa", kRequired, [w] { w->toSsa(); }},
      {"inline-groups", kRequired, [w] { w->inlineGroups(); }},
      {"hoist-invariants", kOptional, [&, w] {
         if (lowered.form != abi::Form::Warps) hoistInvariants(w->function(), kernel.parameterBytes);
       }},
      {"forward-shared", kOptional, [w] { w->forwardShared(); }},
      {"optimise", kOptional, [w] { w->optimise(); }},
      {"use-saved-in-place", kOptional, on(useSavedInPlace)},
      {"hoist-bounds-tests", kOptional, [w] { w->hoistBoundsTests(); }},
      {"tighten-loops", kOptional, [w] { w->tightenLoops(); }},
      {"interleave-groups", kOptional, on(interleaveGroups)},
      {"overlap-chains", kOptional, [&, w] { overlapChains(w->function(), target); }},
      {"place-factors", kOptional, on(placeFactors)},
      {"pack-saved", kOptional, on(packSaved)},
      {"compare-halves", kOptional, on(compareHalvesAsFloats)},
      {"seal-masks", kRequired, [&, w] { target.sealMasks(w->function()); }},
  };
  // clang-format on
}

}  // namespace heddle::widen
