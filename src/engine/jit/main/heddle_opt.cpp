// heddle-opt: runs chosen passes on each kernel of a PTX or thread IR file, and prints the result.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "engine/jit/compile.h"
#include "engine/lift/lift.h"
#include "engine/prepare/inline_calls.h"
#include "engine/prepare/prepare.h"
#include "engine/prepare/resolve_spaces.h"
#include "engine/target/target.h"
#include "engine/thread/lockstep.h"
#include "engine/thread/thread.h"
#include "engine/widen/widen.h"
#include "support/files.h"

namespace heddle::jit {
namespace {

constexpr const char* kOptUsage =
    "usage: heddle-opt FILE.ptx|FILE.ll [KERNEL] [options]\n"
    "In a .ll file, each external function `void ()` is a kernel.\n"
    "  --passes A,B      inline, resolve-spaces, prepare, insert-steps, thread, widen, or LLVM's passes\n";

struct Unit {
  std::unique_ptr<llvm::Module> module;
  ir::ThreadKernel kernel;
};

bool isWanted(std::string_view kernel, const Options& options) {
  return options.operands.size() == 1 || kernel == options.operands[1];
}

Result<std::vector<Unit>> readPtx(const Options& options, llvm::LLVMContext& context,
                                  const llvm::TargetMachine& machine) {
  Result<std::string> text = readFile(options.operands[0]);
  HEDDLE_TRY(text);
  const Result<ptx::Module> source = ptx::parse(std::move(*text));
  HEDDLE_TRY(source);
  std::vector<Unit> units;
  for (const ptx::Function& function : source->functions) {
    if (!function.isKernel || !function.isDefined() || !isWanted(function.name, options)) continue;
    std::unique_ptr<llvm::Module> module = createModule(context, machine);
    const Result<ir::ThreadKernel> kernel = lift::liftKernel(*source, function.name, *module);
    HEDDLE_TRY(kernel);
    units.push_back({std::move(module), *kernel});
  }
  return units;
}

bool isKernel(const llvm::Function& function) {
  return !function.isDeclaration() && !function.hasLocalLinkage() && function.arg_empty() &&
         function.getReturnType()->isVoidTy();
}

Result<std::vector<Unit>> readLlvm(const Options& options, llvm::LLVMContext& context,
                                   const llvm::TargetMachine& machine) {
  llvm::SMDiagnostic problem;
  const std::unique_ptr<llvm::Module> all = llvm::parseIRFile(options.operands[0], problem, context);
  std::string message;
  llvm::raw_string_ostream stream(message);
  if (!all) problem.print("", stream, /*ShowColors=*/false);
  if (!all || llvm::verifyModule(*all, &stream)) return Error{message};
  all->setTargetTriple(machine.getTargetTriple().str());
  all->setDataLayout(machine.createDataLayout());

  std::vector<Unit> units;
  for (const llvm::Function& function : *all) {
    if (!isKernel(function) || !isWanted(function.getName(), options)) continue;
    std::unique_ptr<llvm::Module> module = llvm::CloneModule(*all);
    llvm::Function* kernel = module->getFunction(function.getName());
    for (llvm::Function& other : *module) {
      if (&other != kernel && !other.isDeclaration()) other.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
    ir::runLlvmPasses(*module, "globaldce");
    units.push_back({std::move(module), {.function = kernel, .parameterBytes = ptx::kMaxParameterBytes}});
  }
  return units;
}

Status runPass(llvm::StringRef name, Unit& unit, const ir::Stages& stages, llvm::TargetMachine& machine) {
  llvm::Module& module = *unit.module;
  if (name == "inline") {
    stages.run(name, module, [&] { ir::inlineCalls(*unit.kernel.function); });
  } else if (name == "resolve-spaces") {
    stages.run(name, module, [&] { ir::resolveSpaces(module); });
  } else if (name == "insert-steps") {
    stages.run(name, module, [&] { thread::insertSteps(module); });
  } else if (name == "prepare") {
    ir::prepare(unit.kernel, stages);
  } else if (name == "thread") {
    unit.kernel.function = thread::lower(unit.kernel, stages).entry;
  } else if (name == "widen") {
    HEDDLE_TRY(widen::accepts(unit.kernel));
    unit.kernel.function = widen::widen(unit.kernel, machine, stages).entry;
  } else if (!name.empty()) {
    stages.run(name, module, [&] { ir::runLlvmPasses(module, name, &machine); });
  }
  return {};
}

Status runOpt(std::span<char*> arguments) {
  Result<Options> options = parseOptions(arguments);
  HEDDLE_TRY(options);
  if (options->wantsHelp) {
    llvm::outs() << kOptUsage << kCommonOptionsHelp;
    return {};
  }
  if (options->operands.empty() || options->operands.size() > 2) return Error{"name a file; --help lists the options"};
  options->stages.verify = true;
  const auto machine = createMachine(options->cpu);
  HEDDLE_TRY(machine);

  llvm::LLVMContext context;
  auto units = (options->operands[0].ends_with(".ptx") ? readPtx : readLlvm)(*options, context, **machine);
  HEDDLE_TRY(units);
  if (units->empty()) return Error{options->operands[0] + " has no such kernel"};
  for (Unit& unit : *units) {
    unit.kernel.block = options->block;
    for (const llvm::StringRef name : llvm::split(options->passes, ',')) {
      HEDDLE_TRY(runPass(name, unit, options->stages, **machine));
    }
    llvm::outs() << *unit.module;
  }
  return {};
}

}  // namespace
}  // namespace heddle::jit

int main(int count, char** arguments) {
  const heddle::Status status = heddle::jit::runOpt(std::span(arguments, count));
  if (!status) llvm::errs() << "heddle-opt: " << status.error().message << '\n';
  return status ? 0 : 1;
}
