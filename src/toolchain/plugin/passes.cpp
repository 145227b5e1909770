// Puts the host steps into clang's pipeline.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

#include "toolchain/plugin/host_steps.h"

namespace heddle::compiler {
namespace {

llvm::cl::opt<std::string> fatBinaryOption("heddle-fat-binary", llvm::cl::desc("The file to embed"));
llvm::cl::opt<std::string> unitOption("heddle-unit", llvm::cl::desc("This compilation's name in a device link"));
llvm::cl::opt<std::string> homeOption("heddle-home", llvm::cl::desc("The installation that compiles"));

struct PrepareHostPass : llvm::PassInfoMixin<PrepareHostPass> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    defineDeviceStandIns(module);
    markDiscardedResults(module);
    redirectManagedVariables(module);
    arrangeRegistration(module, unitOption, homeOption);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

/// It comes last, so that host code is optimised while the device side is still at work.
struct EmbedFatBinaryPass : llvm::PassInfoMixin<EmbedFatBinaryPass> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    embedFatBinary(module, fatBinaryOption);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

void addPasses(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel) { passes.addPass(PrepareHostPass()); });
  builder.registerOptimizerLastEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel) { passes.addPass(EmbedFatBinaryPass()); });
}

}  // namespace
}  // namespace heddle::compiler

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "heddle", "1", heddle::compiler::addPasses};
}
