// heddle-jit: compiles kernels for the device (see abi/jit.h), or one kernel of a file, for a person to look at.
#include <cstdlib>
#include <random>

#include "abi/jit.h"
#include "engine/jit/compile.h"
#include "engine/jit/emit.h"
#include "engine/jit/link.h"
#include "engine/jit/options.h"
#include "engine/jit/serve.h"
#include "ptx/slice.h"
#include "support/files.h"

namespace heddle::jit {
namespace {

using abi::JitStatus;

constexpr const char* kJitUsage =
    "usage: heddle-jit FILE.ptx KERNEL [options] -o FILE\n"
    "Writes the image that the device would load.\n"
    "  --tier NAME       auto (the default), warp or thread\n"
    "  --for-debugger    make the code that `heddle debug` runs\n"
    "  --for-emulator    accept a --cpu whose code this machine cannot run\n"
    "  --emit-object     write the object file instead, before it is linked\n"
    "  --emit-asm        write assembly instead, to stdout unless there is a -o\n"
    "  --emit-llvm       write the final LLVM IR instead\n";

Result<std::string> productOf(llvm::Module& module, const Target& target, const Options& options) {
  std::string text;
  switch (options.product) {
    case Product::Image:
      return linkImage(emitObject(module, target),
                       options.code.isForDebugger ? KeepObject::ForDebugger : KeepObject::No);
    case Product::Object:
      return emitObject(module, target);
    case Product::Assembly:
      return emitAssembly(module, target);
    case Product::LlvmIr:
      llvm::raw_string_ostream(text) << module;
  }
  return text;
}

Result<std::unique_ptr<Target>> checkUsage(const Options& options) {
  if (options.operands.size() != (options.serves ? 0 : 2))
    return Error{"name a PTX file and a kernel; --help lists the options"};
  if (!options.passes.empty()) return Error{"--passes is an option of heddle-opt"};
  const bool isText = options.product == Product::Assembly || options.product == Product::LlvmIr;
  if (!options.serves && !isText && options.output.empty()) return Error{"name the output with -o"};
  HEDDLE_LET(target, Target::create(options.cpu));
  HEDDLE_TRY(checkDisabled(options.runner, *target));
  if (options.product == Product::Image && !options.isForEmulator) HEDDLE_TRY(target->checkRunsHere());
  return std::move(target);
}

Result<ptx::Slice> sliceOf(std::string text, const std::string& name) {
  HEDDLE_LET(module, ptx::parse(std::move(text), ptx::Depth::Heads));
  const ptx::Function* kernel = module.findKernel(name);
  if (kernel == nullptr) return Error{"the PTX has no kernel called '" + name + "'"};
  return ptx::Slicer(module).cut(*kernel, ptx::Slicer::Variables::Reached);
}

Status compileFile(Options& options, const Target& target) {
  HEDDLE_LET(text, readFile(options.operands[0]));
  const Result<ptx::Slice> slice = sliceOf(std::move(text), options.operands[1]);
  if (!slice) return aboutPtx(slice.error());
  // A launch never waits for these to be destroyed, and neither does a benchmark.
  auto& context = *new llvm::LLVMContext;
  HEDDLE_LET(module,
             compileKernel({slice->module, options.operands[1], options.code}, options.runner, context, target));
  HEDDLE_LET(product, productOf(*module.release(), target, options));
  if (!options.output.empty()) return writeFile(options.output, product);
  llvm::outs() << product;
  return {};
}

Status runJit(std::span<char*> arguments) {
  Result<Options> options = parseOptions(arguments);
  if (!options) return failure(JitStatus::Usage, options.error().message);
  if (options->wantsHelp) {
    llvm::outs() << kJitUsage << kCommonOptionsHelp;
    return {};
  }
  const Result<std::unique_ptr<Target>> target = checkUsage(*options);
  if (!target) return failure(JitStatus::Usage, target.error().message);
  if (!options->serves) return compileFile(*options, **target);
  serve(options->runner, **target);
  return {};
}

}  // namespace
}  // namespace heddle::jit

/// LLVM's archives call this. With the C library's, the wheel would need glibc 2.36, which Ubuntu 22.04 lacks.
extern "C" uint32_t arc4random() noexcept { return std::random_device()(); }

int main(int count, char** arguments) {
  using heddle::abi::JitStatus;
  const heddle::Status status = heddle::jit::runJit(std::span(arguments, count));
  if (!status) llvm::errs() << status.error().message << '\n';
  llvm::outs().flush();
  const JitStatus code = status ? JitStatus::Success : status.error().code.valueOr(JitStatus::Failed);
  std::_Exit(static_cast<int>(code == JitStatus::Unsupported ? JitStatus::BadPtx : code));
}
