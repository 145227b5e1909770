#include "engine/ir/stages.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>

namespace heddle::ir {

void Stages::run(llvm::StringRef name, const llvm::Module& module, llvm::function_ref<void()> stage) const {
  stage();
  if (dump) llvm::errs() << "; ---- after " << name << " ----\n" << module;
  if (verify && llvm::verifyModule(module, &llvm::errs())) {
    llvm::report_fatal_error("the stage '" + name + "' left invalid IR", false);
  }
}

void Stages::optimise(llvm::StringRef name, const llvm::Module& module, llvm::function_ref<void()> stage) const {
  if (enabled(name)) run(name, module, stage);
}

void runLlvmPasses(llvm::Module& module, llvm::StringRef pipeline, llvm::TargetMachine* machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
    llvm::report_fatal_error(std::move(error), false);
  passes.run(module, modules);
}

}  // namespace heddle::ir
