#include "engine/prepare/inline_calls.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/ir/stages.h"

namespace heddle::ir {
namespace {

/// Without a limit, a chain of functions that each call the next twice grows exponentially.
constexpr uint64_t kMaxAddedInstructions = 200'000;

void markForInlining(llvm::Function& kernel) {
  llvm::CallGraph graph(*kernel.getParent());
  llvm::DenseMap<const llvm::Function*, uint64_t> inlinedSizes;
  for (auto component = llvm::scc_begin(graph[&kernel]); !component.isAtEnd(); ++component) {
    const llvm::CallGraphNode& node = *component->front();
    llvm::Function* function = node.getFunction();
    if (function == nullptr || function == &kernel || function->isDeclaration() || component.hasCycle()) continue;
    uint64_t size = function->getInstructionCount();
    for (const auto& [call, callee] : node) size += inlinedSizes.lookup(callee->getFunction());
    if (size * (function->getNumUses() - 1) > kMaxAddedInstructions) continue;
    inlinedSizes[function] = size;
    function->removeFnAttr(llvm::Attribute::NoInline);
    function->addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

}  // namespace

void inlineCalls(llvm::Function& kernel) {
  markForInlining(kernel);
  tidyCalls(*kernel.getParent());
}

void tidyCalls(llvm::Module& module) {
  runLlvmPasses(module, "always-inline,globaldce,function(sroa<preserve-cfg>)");
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) llvm::EliminateUnreachableBlocks(function);
  }
}

}  // namespace heddle::ir
