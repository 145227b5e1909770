#include "engine/jit/compile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>

#include "abi/jit.h"
#include "engine/debuginfo/lower.h"
#include "engine/lift/lift.h"
#include "engine/prepare/prepare.h"
#include "engine/thread/thread.h"
#include "engine/widen/widen.h"

namespace heddle::jit {
namespace {

/// Each access of the thread tier has a cold call, and LLVM's good register allocator takes time quadratic in those.
constexpr size_t kMostOptimisedBlocks = 1000;

void defineDescriptor(const ir::LoweredKernel& lowered, const ir::ThreadKernel& kernel) {
  llvm::Module& module = *lowered.entry->getParent();
  llvm::Constant* text = llvm::ConstantDataArray::getString(module.getContext(), lowered.note);
  auto* note = new llvm::GlobalVariable(module, text->getType(), true, llvm::GlobalValue::PrivateLinkage, text);
  llvm::Constant* offsets =
      llvm::ConstantDataArray::get(module.getContext(), llvm::ArrayRef(lowered.pointerParameters));
  auto* pointers =
      new llvm::GlobalVariable(module, offsets->getType(), true, llvm::GlobalValue::PrivateLinkage, offsets);
  llvm::SmallVector<llvm::Constant*> fields = {lowered.entry, note, pointers};
  static_assert(offsetof(abi::Kernel, pointerParameterCount) == offsetof(abi::Kernel, form) + 9 * sizeof(uint32_t));
  for (const uint32_t number :
       {static_cast<uint32_t>(lowered.form), lowered.lanes, kernel.parameterBytes, lowered.localBytes,
        lowered.savedBytes, lowered.exchangeWords, kernel.tileWords, uint32_t{lowered.recurses},
        uint32_t{lowered.polls}, static_cast<uint32_t>(lowered.pointerParameters.size())}) {
    fields.push_back(llvm::ConstantInt::get(llvm::Type::getInt32Ty(module.getContext()), number));
  }
  llvm::Constant* value = llvm::ConstantStruct::getAnon(fields);
  new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::ExternalLinkage, value,
                           abi::kKernelSymbol);
}

/// Functions keep their names as local symbols, for gdb.
void publish(const ir::LoweredKernel& lowered, std::string_view name, const ir::ThreadKernel& kernel) {
  llvm::Module& module = *lowered.entry->getParent();
  const llvm::TargetLibraryInfoImpl library(llvm::Triple(module.getTargetTriple()));
  lowered.entry->setName(name);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.setDoesNotThrow();
    // A kernel called `floorf` or `memset` would catch the calls that instruction selection makes.
    if (llvm::LibFunc known{};
        library.getLibFunc(function.getName(), known) || function.getName() == abi::kKernelSymbol) {
      function.setName(function.getName() + ".device");
    }
  }
  defineDescriptor(lowered, kernel);
}

class Compilation {
 public:
  Compilation(const Request& request, ir::StageRunner& runner, llvm::LLVMContext& context, const Target& target)
      : request_(request), options_(request.options), runner_(runner), context_(context), target_(target) {}

  Result<std::unique_ptr<llvm::Module>> run() {
    const bool wantsThreads = options_.tier == abi::Tier::Thread || options_.tier == abi::Tier::Interim;
    if (options_.isForDebugger || wantsThreads || !runner_.isEnabled(kSpecialise)) options_.block = {};
    HEDDLE_TRY(lift());
    if (options_.isForDebugger) return forDebugger();
    runner_.run(ir::preparation(kernel_), *module_);
    if (wantsThreads) return onThreadTier("");
    const Status accepted = widen::accepts(kernel_);
    if (accepted) {
      runner_.run(Pipelines(kernel_, target_, lowered_, runner_).widen, *module_);
      return finish(llvm::CodeGenOptLevel::Default);
    }
    const std::string& reason = accepted.error().message;
    if (options_.tier == abi::Tier::Warp)
      return Error{"the warp tier does not take this kernel: " + reason + "; use --tier auto",
                   abi::JitStatus::Declined};
    if (kernel_.block) {
      options_.block = {};
      HEDDLE_TRY(lift());
      runner_.run(ir::preparation(kernel_), *module_);
    }
    return onThreadTier(reason);
  }

 private:
  Status lift() {
    module_ = createModule(context_, target_);
    // Only tools and debuggers ask for lines, and without them an edit elsewhere in the file does not change the code.
    const bool hasLines = options_.probes != 0 || options_.isForDebugger;
    const Result<ir::ThreadKernel> kernel = lift::liftKernel(request_.source, request_.kernel, *module_,
                                                             {.probes = options_.probes, .keepsLines = hasLines});
    if (!kernel) return aboutPtx(kernel.error());
    kernel_ = *kernel;
    applyOptions(options_, kernel_);
    runner_.begin("lift", *module_);
    return {};
  }

  Result<std::unique_ptr<llvm::Module>> forDebugger() {
    const Status status =
        debugger::lowerForDebugger(kernel_, request_.source, request_.debugBitcode, runner_, lowered_);
    if (!status) return aboutPtx(status.error());
    lowered_.note = "a debugger follows it";
    return finish(llvm::CodeGenOptLevel::None);
  }

  std::unique_ptr<llvm::Module> onThreadTier(const std::string& reason) {
    runner_.run(thread::pipeline(kernel_, lowered_), *module_);
    lowered_.note = reason;
    const bool isLarge =
        llvm::any_of(*module_, [](const llvm::Function& each) { return each.size() > kMostOptimisedBlocks; });
    return finish(isLarge || options_.tier == abi::Tier::Interim ? llvm::CodeGenOptLevel::None
                                                                 : llvm::CodeGenOptLevel::Less);
  }

  std::unique_ptr<llvm::Module> finish(llvm::CodeGenOptLevel level) {
    target_.machine().setOptLevel(runner_.isEnabled(kOptimiseMachineCode) ? level : llvm::CodeGenOptLevel::None);
    const auto describe = [&] {
      if (!options_.isForDebugger) llvm::StripDebugInfo(*module_);
      publish(lowered_, request_.kernel, kernel_);
    };
    runner_.run({"publish", ir::Stage::kRequired, describe}, *module_);
    return std::move(module_);
  }

  const Request& request_;
  abi::CodeOptions options_;
  ir::StageRunner& runner_;
  llvm::LLVMContext& context_;
  const Target& target_;
  std::unique_ptr<llvm::Module> module_;
  ir::ThreadKernel kernel_;
  ir::LoweredKernel lowered_;
};

}  // namespace

Pipelines::Pipelines(ir::ThreadKernel& kernel, const Target& target, ir::LoweredKernel& lowered,
                     const ir::StageRunner& runner)
    : prepare(ir::preparation(kernel)),
      thread(thread::pipeline(kernel, lowered)),
      widen(widen::pipeline(kernel, target, lowered, runner.dump ? &llvm::errs() : nullptr)) {}

Status checkDisabled(const ir::StageRunner& runner, const Target& target) {
  ir::ThreadKernel kernel;
  ir::LoweredKernel lowered;
  Pipelines all(kernel, target, lowered, runner);
  std::vector<llvm::StringRef> names = {kSpecialise, kOptimiseMachineCode};
  for (const ir::Stage& stage : llvm::concat<ir::Stage>(all.prepare, all.thread, all.widen)) {
    if (stage.need == ir::Stage::kOptional) names.push_back(stage.name);
  }
  for (const llvm::StringRef name : runner.disabled.keys()) {
    if (!llvm::is_contained(names, name))
      return Error{"'" + name.str() + "' is no stage that can be disabled; those are " + llvm::join(names, ", ")};
  }
  return {};
}

std::unique_ptr<llvm::Module> createModule(llvm::LLVMContext& context, const Target& target) {
  auto module = std::make_unique<llvm::Module>("kernel", context);
  module->setTargetTriple(target.machine().getTargetTriple().str());
  module->setDataLayout(target.machine().createDataLayout());
  return module;
}

void applyOptions(const abi::CodeOptions& options, ir::ThreadKernel& kernel) {
  if (options.block.x != 0) kernel.block = options.block;
  kernel.probes = options.probes;
  kernel.reach = options.reach;
  kernel.shufflesWarps = options.shufflesWarps;
  kernel.isDebugged = options.isForDebugger;
}

Result<std::unique_ptr<llvm::Module>> compileKernel(const Request& request, ir::StageRunner& runner,
                                                    llvm::LLVMContext& context, const Target& target) {
  return Compilation(request, runner, context, target).run();
}

Error aboutPtx(const Error& error) {
  return {error.message, error.code == CUDA_ERROR_NOT_SUPPORTED ? abi::JitStatus::Unsupported : abi::JitStatus::BadPtx};
}

}  // namespace heddle::jit
