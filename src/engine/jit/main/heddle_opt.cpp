// heddle-opt: runs chosen passes on each kernel of a PTX or thread IR file, and prints the result.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "engine/jit/compile.h"
#include "engine/jit/options.h"
#include "engine/lift/lift.h"
#include "engine/widen/widen.h"
#include "support/files.h"

namespace heddle::jit {
namespace {

constexpr const char* kOptUsage =
    "usage: heddle-opt FILE.ptx|FILE.ll [KERNEL] [options]\n"
    "In a .ll file, each external function is a kernel.\n"
    "  --passes A,B      stages by name; prepare, thread or widen for all of theirs; or LLVM's passes\n"
    "  --lead-in         before each stage, run those that come earlier in its pipeline and have not run\n"
    "  --list            print the names of the stages\n";

struct Unit {
  std::unique_ptr<llvm::Module> module;
  ir::ThreadKernel kernel;
};

bool isWanted(std::string_view kernel, const Options& options) {
  return options.operands.size() == 1 || kernel == options.operands[1];
}

Result<std::vector<Unit>> readPtx(const Options& options, llvm::LLVMContext& context, const Target& target) {
  Result<std::string> text = readFile(options.operands[0]);
  HEDDLE_TRY(text);
  const Result<ptx::Module> source = ptx::parse(std::move(*text));
  HEDDLE_TRY(source);
  std::vector<Unit> units;
  for (const ptx::Function& function : source->functions) {
    if (!function.isKernel || !function.isDefined() || !isWanted(function.name, options)) continue;
    std::unique_ptr<llvm::Module> module = createModule(context, target);
    const Result<ir::ThreadKernel> kernel =
        lift::liftKernel(*source, function.name, *module, {.probes = options.code.probes});
    HEDDLE_TRY(kernel);
    units.push_back({std::move(module), *kernel});
  }
  return units;
}

bool isKernel(const llvm::Function& function) { return !function.isDeclaration() && !function.hasLocalLinkage(); }

Result<std::vector<Unit>> readLlvm(const Options& options, llvm::LLVMContext& context, const Target& target) {
  llvm::SMDiagnostic problem;
  const std::unique_ptr<llvm::Module> all = llvm::parseIRFile(options.operands[0], problem, context);
  std::string message;
  llvm::raw_string_ostream stream(message);
  if (!all) problem.print("", stream, /*ShowColors=*/false);
  if (!all || llvm::verifyModule(*all, &stream)) return Error{message};
  all->setTargetTriple(target.machine().getTargetTriple().str());
  all->setDataLayout(target.machine().createDataLayout());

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

/// Runs stages on one kernel, and says in a comment whether each that was named has changed it.
class Session {
 public:
  Session(Unit& unit, Options& options, const Target& target)
      : unit_(unit), options_(options), target_(target), all_(unit.kernel, target, lowered_, options.runner) {}

  Status run(llvm::StringRef name) {
    for (const auto& [group, stages] : groups()) {
      const auto found = llvm::find_if(*stages, [&](const ir::Stage& stage) { return stage.name == name; });
      if (name != group && found == stages->end()) continue;
      if (stages != &all_.prepare) HEDDLE_TRY(leadIn(name, all_.prepare));
      if (stages == &all_.widen && unit_.kernel.function->arg_empty()) HEDDLE_TRY(widen::accepts(unit_.kernel));
      if (name != group) HEDDLE_TRY(leadIn(name, {stages->data(), &*found}));
      for (const ir::Stage& stage : name == group ? llvm::ArrayRef(*stages) : *found) runAndTell(stage, name != group);
      return {};
    }
    if (!ir::namesLlvmPasses(name))
      return Error{"'" + name.str() + "' is no stage and none of LLVM's passes; --list names the stages"};
    runAndTell({name, ir::Stage::kRequired, [&] { ir::runLlvmPasses(*unit_.module, name, &target_.machine()); }}, true);
    return {};
  }

  std::array<std::pair<llvm::StringRef, const ir::Pipeline*>, 3> groups() const {
    return {{{"prepare", &all_.prepare}, {"thread", &all_.thread}, {"widen", &all_.widen}}};
  }

 private:
  /// Without --lead-in, the input must be as the earlier stages would have left it.
  Status leadIn(llvm::StringRef name, llvm::ArrayRef<ir::Stage> earlier) {
    uint32_t invariants = 0;
    for (const ir::Stage& stage : earlier) {
      if (options_.leadsIn && !ran_.contains(stage.name)) runAndTell(stage, false);
      invariants |= stage.establishes;
    }
    options_.runner.assume(invariants);
    const std::string fault = ir::findFault(*unit_.module, options_.runner.invariants());
    if (fault.empty()) return {};
    return Error{"'" + name.str() + "' needs the stages before it, which --lead-in runs: " + fault};
  }

  void runAndTell(const ir::Stage& stage, bool tells) {
    const std::string before = tells ? definitions() : "";
    options_.runner.run(stage, *unit_.module);
    ran_.insert(stage.name);
    if (tells)
      llvm::outs() << "; " << stage.name << (definitions() != before ? " changes " : " leaves ") << name_ << '\n';
  }

  std::string definitions() const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    for (const llvm::GlobalVariable& variable : unit_.module->globals()) stream << variable;
    for (const llvm::Function& function : *unit_.module) {
      if (!function.isDeclaration()) stream << function << function.getAttributes().getFnAttrs().getAsString();
    }
    return text;
  }

  Unit& unit_;
  Options& options_;
  const Target& target_;
  std::string name_ = unit_.kernel.function != nullptr ? unit_.kernel.function->getName().str() : "";
  ir::LoweredKernel lowered_;
  Pipelines all_;
  llvm::StringSet<> ran_;
};

void listStages(Options& options, const Target& target) {
  Unit none;
  const Session session(none, options, target);
  for (const auto& [group, stages] : session.groups()) {
    for (const ir::Stage& stage : *stages)
      llvm::outs() << group << ' ' << stage.name << (stage.need == ir::Stage::kOptional ? " optional\n" : "\n");
  }
}

Status runOpt(std::span<char*> arguments) {
  HEDDLE_LET(options, parseOptions(arguments));
  if (options.wantsHelp) {
    llvm::outs() << kOptUsage << kCommonOptionsHelp;
    return {};
  }
  options.runner.verify = true;
  HEDDLE_LET(target, Target::create(options.cpu));
  HEDDLE_TRY(checkDisabled(options.runner, *target));
  if (options.listsStages) return listStages(options, *target), Status();
  if (options.operands.empty() || options.operands.size() > 2) return Error{"name a file; --help lists the options"};

  llvm::LLVMContext context;
  HEDDLE_LET(units, (options.operands[0].ends_with(".ptx") ? readPtx : readLlvm)(options, context, *target));
  if (units.empty()) return Error{options.operands[0] + " has no such kernel"};
  for (Unit& unit : units) {
    applyOptions(options.code, unit.kernel);
    // Thread IR has no arguments. With them, it is an entry function that a tier has made.
    options.runner.begin("input", *unit.module, unit.kernel.function->arg_empty() ? 0 : ir::kLowered);
    Session session(unit, options, *target);
    for (const llvm::StringRef name : llvm::split(options.passes, ',')) {
      if (!name.empty()) HEDDLE_TRY(session.run(name));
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
