#include "engine/instrument/passes.h"
#include "engine/instrument/site_table.h"
#include "engine/ir/walk.h"

namespace heddle::ir {
namespace {

llvm::SmallVector<llvm::Function*> definedFunctions(const ThreadKernel& kernel) {
  llvm::SmallVector<llvm::Function*> functions;
  for (llvm::Function& function : *kernel.function->getParent()) {
    if (!function.isDeclaration()) functions.push_back(&function);
  }
  return functions;
}

bool hasReleases(llvm::Function* function) {
  return llvm::any_of(operationsOf(*function), [](const Operation& operation) {
    return operation.is(Op::Fence) || (operation.accessesMemory() && abi::releases(operation.access().order));
  });
}

}  // namespace

Pipeline instrumentation(const ThreadKernel& kernel) {
  using enum Stage::Need;
  using llvm::Function;
  const auto table = std::make_shared<SiteTable>(kernel);
  const auto under = [&](uint32_t families, const auto& pass) {
    return [&kernel, families, pass] {
      if ((kernel.probes & families) == 0) return;
      for (Function* function : definedFunctions(kernel)) pass(*function);
    };
  };
  const auto insert = [&kernel, table] {
    if (kernel.probes == 0) return;
    const llvm::SmallVector<Function*> functions = definedFunctions(kernel);
    const bool releases = llvm::any_of(functions, hasReleases);
    for (Function* function : functions) insertProbes(*function, kernel.probes, releases, *table);
  };
  // clang-format off
  return {
      {"trace-provenance", kRequired,
       under(abi::kProbeChecks | abi::kProbeValues, [table](Function& each) { traceProvenance(each, *table); })},
      {"find-quiet-loads", kOptional,
       under(abi::kProbeChecks, [&](Function& each) { if (definedFunctions(kernel).size() == 1 && !kernel.reachesCluster) findQuietLoads(each); })},
      {"find-guesses", kRequired, under(abi::kProbeChecks, findGuesses)},
      {"find-updates", kOptional, under(abi::kProbeChecks, findUpdates)},
      {"find-accesses-after-children", kRequired,
       under(abi::kProbeChecks, [&](Function& each) { if (&each == kernel.function) findAccessesAfterChildren(each); })},
      {"find-steering-reads", kRequired, under(abi::kProbeChecks, findSteeringReads)},
      {"insert-probes", kRequired, insert, kProbed},
      {"probe-chosen-objects", kRequired, under(abi::kProbeChecks, [table](Function& each) { probeChosenObjects(each, *table); })},
      {"probe-accumulators", kRequired,
       under(abi::kProbeChecks, [&, table](Function& each) { if (&each == kernel.function) probeAccumulators(each, *table); })},
      {"probe-absent-lanes", kRequired, under(abi::kProbeChecks, [table](Function& each) { probeAbsentLanes(each, *table); })},
      {"probe-plain-spins", kRequired, under(abi::kProbeChecks, [table](Function& each) { probePlainSpins(each, *table); })},
      {"trust-alike-blocks", kOptional, under(abi::kProbeChecks, [&, table](Function& each) {
         if (definedFunctions(kernel).size() == 1 && !kernel.reachesCluster && !kernel.isDebugged)
           trustAlikeBlocks(each, (kernel.probes & abi::kProbeLaterBlocks) != 0, *table);
       })},
      {"define-probe-table", kRequired, [&, table] { if (kernel.probes != 0) table->define(*kernel.function->getParent()); }},
  };
  // clang-format on
}

}  // namespace heddle::ir
