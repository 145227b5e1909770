#include "engine/ir/stages.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/FormatVariadic.h>

#include <ctime>

namespace heddle::ir {

namespace {

llvm::StringRef runningStage;

}  // namespace

void StageRunner::begin(llvm::StringRef source, llvm::Module& module, uint32_t invariants) {
  invariants_ = invariants;
  run({source, Stage::kRequired, [] {}}, module);
}

void StageRunner::run(const Stage& stage, llvm::Module& module) {
  if (stage.need == Stage::kOptional && !isEnabled(stage.name)) return;
  runningStage = stage.name;
  const std::clock_t start = std::clock();
  stage.run();
  if (time) {
    llvm::errs() << llvm::formatv("{0,-24} {1,7} ms {2,8} instructions\n", stage.name,
                                  (std::clock() - start) / (CLOCKS_PER_SEC / 1000), module.getInstructionCount());
  }
  runningStage = {};
  invariants_ |= stage.establishes;
  if (dump) llvm::errs() << "; ---- after " << stage.name << " ----\n" << module;
  if (!verify) return;
  std::string fault;
  llvm::raw_string_ostream stream(fault);
  if (!llvm::verifyModule(module, &stream)) fault = findFault(module, invariants_);
  if (!fault.empty()) llvm::report_fatal_error("invalid IR after '" + stage.name + "': " + fault, false);
}

void StageRunner::run(const Pipeline& pipeline, llvm::Module& module) {
  for (const Stage& stage : pipeline) run(stage, module);
}

llvm::StringRef currentStage() { return runningStage; }

bool namesLlvmPasses(llvm::StringRef pipeline) {
  llvm::ModulePassManager passes;
  return !llvm::errorToBool(llvm::PassBuilder().parsePassPipeline(passes, pipeline));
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
