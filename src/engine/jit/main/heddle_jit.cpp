// heddle-jit: one kernel of a PTX file to a shared object. See abi/jit.h.
#include <cstdlib>

#include "engine/jit/compile.h"
#include "engine/jit/emit.h"
#include "engine/target/target.h"
#include "os/this_process.h"
#include "support/files.h"

namespace heddle::jit {
namespace {

using abi::JitStatus;

constexpr const char* kJitUsage =
    "usage: heddle-jit FILE.ptx KERNEL [options] -o FILE.so\n"
    "  --tier NAME       auto (the default), warp or thread\n"
    "  --emit-asm        write assembly instead, to stdout unless there is a -o\n"
    "  --emit-llvm       write the final LLVM IR instead\n";

Status writeProduct(llvm::Module& module, llvm::TargetMachine& machine, const Options& options) {
  if (options.product == Product::SharedObject) return emitSharedObject(module, machine, options.output);
  std::string text;
  if (options.product == Product::Assembly) {
    text = emitAssembly(module, machine);
  } else {
    llvm::raw_string_ostream(text) << module;
  }
  if (!options.output.empty()) return writeFile(options.output, text);
  llvm::outs() << text;
  return {};
}

Result<std::unique_ptr<llvm::TargetMachine>> checkUsage(const Options& options) {
  if (options.operands.size() != 2) return Error{"name a PTX file and a kernel; --help lists the options"};
  if (!options.passes.empty()) return Error{"--passes is an option of heddle-opt"};
  auto machine = createMachine(options.cpu);
  if (machine && options.product == Product::SharedObject) {
    if (options.output.empty()) return Error{"name the shared object with -o"};
    HEDDLE_TRY(checkRunsHere(**machine));
  }
  return machine;
}

/// LLVM can loop for ever on unusual vector code. The device takes the signal as a cue to ask for the thread tier.
void limitTime() { os::limitCpuTime(std::chrono::seconds(120)); }

Status runJit(const Options& options) {
  if (options.tier == Tier::Auto) limitTime();
  const auto machine = checkUsage(options);
  if (!machine) return withStatus(machine.error(), JitStatus::Usage);
  Result<std::string> text = readFile(options.operands[0]);
  if (!text) return withStatus(text.error(), JitStatus::Failed);
  const Result<ptx::Module> source = ptx::parse(std::move(*text));
  if (!source) return withStatus(source.error(), JitStatus::BadPtx);

  llvm::LLVMContext context;
  const auto module = compileKernel(*source, options.operands[1], options, context, **machine);
  HEDDLE_TRY(module);
  const Status written = writeProduct(**module, **machine, options);
  return written ? written : withStatus(written.error(), JitStatus::Failed);
}

Status runJit(std::span<char*> arguments) {
  const Result<Options> options = parseOptions(arguments);
  if (!options) return withStatus(options.error(), JitStatus::Usage);
  if (!options->wantsHelp) return runJit(*options);
  llvm::outs() << kJitUsage << kCommonOptionsHelp;
  return {};
}

}  // namespace
}  // namespace heddle::jit

int main(int count, char** arguments) {
  const heddle::Status status = heddle::jit::runJit(std::span(arguments, count));
  if (!status) llvm::errs() << status.error().message << '\n';
  llvm::outs().flush();
  // A kernel's launch waits; LLVM's static destructors need not run.
  std::_Exit(status ? 0 : static_cast<int>(status.error().code.valueOr(heddle::abi::JitStatus::Failed)));
}
