#include <llvm-c/Target.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

#include "support/files.h"
#include "toolchain/lower/chosen_loads.h"
#include "toolchain/lower/guarded_addresses.h"
#include "toolchain/lower/staging_loops.h"
#include "toolchain/lower/steps.h"
#include "toolchain/lower/unrolling.h"
#include "toolchain/marks.h"

namespace heddle::compiler {
namespace {

std::string architectureOf(const llvm::Module& module) {
  const std::string newest = newestValueOf(module, "target-cpu");
  return newest.empty() ? "sm_75" : newest;
}

/// The NVPTX target and the optimiser take these from LLVM's command line alone.
void setTargetSwitches(const llvm::Module& module) {
  std::vector<const char*> words = {"heddle-lower"};
  if (hasMathAttribute(module, kApproximateDivision)) {
    words.push_back(hasMathAttribute(module, kFastFunctions) ? "-nvptx-prec-divf32=0" : "-nvptx-prec-divf32=1");
  }
  if (hasMathAttribute(module, kApproximateSquareRoot)) words.push_back("-nvptx-prec-sqrtf32=0");
  // unrolling.h says which loops of unknown length are unrolled.
  words.push_back("-unroll-runtime=false");
  words.push_back("-unroll-remainder");
  // Without this, unoptimised code would round each product that the fast image fuses.
  words.push_back(hasMathAttribute(module, kNoFusion) ? "-nvptx-fma-level=0" : "-nvptx-fma-level=2");
  // ptxas unrolls a loop further only while it ends on `i < n`, which LLVM would rewrite as `i != n`.
  words.push_back("-disable-lftr");
  // A divergent branch costs more than a few instructions, so `a && b` becomes one branch more often than on a CPU.
  words.push_back("-bonus-inst-threshold=8");
  // The back end has no conversions between __int128 and floating point.
  words.push_back("-expand-fp-convert-bits=64");
  // It would split the load of a float4 of which three members are used.
  words.push_back("-disable-vector-combine");
  llvm::cl::ParseCommandLineOptions(static_cast<int>(words.size()), words.data());
}

}  // namespace

std::string newestValueOf(const llvm::Module& module, const char* attribute) {
  llvm::StringRef newest;
  for (const llvm::Function& function : module) {
    const llvm::StringRef value = function.getFnAttribute(attribute).getValueAsString();
    if (value.compare_numeric(newest) > 0) newest = value;
  }
  return newest.str();
}

Result<Backend> Backend::create(const llvm::Module& module, bool optimise) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (target == nullptr) return Error{"the bitcode is not device code: " + problem};
  setTargetSwitches(module);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = hasMathAttribute(module, kNoFusion) ? llvm::FPOpFusion::Strict : llvm::FPOpFusion::Fast;
  Backend backend;
  backend.machine_.reset(target->createTargetMachine(
      module.getTargetTriple(), architectureOf(module), "+ptx85", options, std::nullopt, std::nullopt,
      optimise ? llvm::CodeGenOptLevel::Aggressive : llvm::CodeGenOptLevel::None));
  return backend;
}

Status Backend::runPasses(llvm::Module& module, const char* pipeline) const {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.LoopInterleaving = tuning.SLPVectorization = false;
  llvm::PassBuilder builder(machine_.get(), tuning);
  addStagingLoopStep(builder);
  addUnrollingSteps(builder);
  addChosenLoadStep(builder);
  addGuardedAddressStep(builder);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes;
  if (llvm::Error failure = builder.parsePassPipeline(passes, pipeline))
    return Error{llvm::toString(std::move(failure))};
  passes.run(module, modules);
  return {};
}

Status Backend::writePtx(llvm::Module& module, const std::string& path) const {
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  // This pass saves a `mov` after each call, and takes time for the whole function at each. A literal image is all
  // calls.
  struct Passes : llvm::legacy::PassManager {
    bool keepsMoves = false;
    void add(llvm::Pass* pass) override {
      keepsMoves && pass->getPassName().contains("Proxy Register") ? delete pass : PassManager::add(pass);
    }
  } passes;
  passes.keepsMoves = machine_->getOptLevel() == llvm::CodeGenOptLevel::None;
  if (machine_->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile)) {
    return Error{"this build of LLVM cannot write PTX"};
  }
  keepGridConstantsInPlace(module);
  passes.run(module);
  std::string ptx(text);
  addNewerDirectives(module, ptx);
  return writeFile(path, ptx);
}

}  // namespace heddle::compiler
