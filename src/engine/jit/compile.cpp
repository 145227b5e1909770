#include "engine/jit/compile.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Constants.h>

#include "engine/debuginfo/lower.h"
#include "engine/lift/lift.h"
#include "engine/prepare/prepare.h"
#include "engine/thread/thread.h"
#include "engine/widen/widen.h"
#include "ptx/literal_image.h"

namespace heddle::jit {
namespace {

/// Each access of the thread tier has a cold call, and LLVM's good register allocator takes time quadratic in those.
constexpr size_t kMostOptimisedBlocks = 1000;

struct Prepared {
  std::unique_ptr<llvm::Module> module;
  ir::ThreadKernel kernel;
};

void defineDescriptor(const ir::LoweredKernel& lowered, uint32_t parameterBytes) {
  llvm::Module& module = *lowered.entry->getParent();
  llvm::Constant* text = llvm::ConstantDataArray::getString(module.getContext(), lowered.note);
  auto* note = new llvm::GlobalVariable(module, text->getType(), true, llvm::GlobalValue::PrivateLinkage, text);
  llvm::SmallVector<llvm::Constant*> fields = {lowered.entry, note};
  static_assert(offsetof(abi::Kernel, recurses) == offsetof(abi::Kernel, form) + 6 * sizeof(uint32_t));
  for (const uint32_t number : {static_cast<uint32_t>(lowered.form), lowered.lanes, parameterBytes, lowered.localBytes,
                                lowered.savedBytes, lowered.exchangeWords, uint32_t{lowered.recurses}}) {
    fields.push_back(llvm::ConstantInt::get(llvm::Type::getInt32Ty(module.getContext()), number));
  }
  llvm::Constant* value = llvm::ConstantStruct::getAnon(fields);
  new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::ExternalLinkage, value,
                           abi::kKernelSymbol);
}

/// Functions keep their names as local symbols, and get unwind tables, for gdb and perf.
void publish(const ir::LoweredKernel& lowered, std::string_view name, uint32_t parameterBytes) {
  llvm::Module& module = *lowered.entry->getParent();
  const llvm::TargetLibraryInfoImpl library(llvm::Triple(module.getTargetTriple()));
  lowered.entry->setName(name);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.setUWTableKind(llvm::UWTableKind::Async);
    // A kernel called `floorf` or `memset` would catch the calls that instruction selection makes.
    if (llvm::LibFunc known{};
        library.getLibFunc(function.getName(), known) || function.getName() == abi::kKernelSymbol) {
      function.setName(function.getName() + ".device");
    }
  }
  defineDescriptor(lowered, parameterBytes);
}

class Compilation {
 public:
  Compilation(const ptx::Module& source, std::string_view name, const Options& options, llvm::LLVMContext& context,
              llvm::TargetMachine& machine)
      : source_(source), name_(name), options_(options), context_(context), machine_(machine) {}

  Result<std::unique_ptr<llvm::Module>> run() {
    if (ptx::isForDebugger(*source_.text)) return forDebugger();
    const bool specialises = options_.tier != Tier::Thread && options_.stages.enabled("specialise");
    Result<Prepared> prepared = prepare(specialises ? options_.block : std::nullopt);
    HEDDLE_TRY(prepared);
    if (options_.tier == Tier::Thread) return onThreadTier(*prepared, "that tier was asked for");
    const Status accepted = widen::accepts(prepared->kernel);
    if (accepted) return finish(*prepared, widen::widen(prepared->kernel, machine_, options_.stages));

    const std::string& reason = accepted.error().message;
    if (options_.tier == Tier::Warp) {
      return withStatus({"the warp tier does not take this kernel: " + reason + "; use --tier auto"},
                        abi::JitStatus::Declined);
    }
    if (prepared->kernel.block) prepared = prepare(std::nullopt);
    HEDDLE_TRY(prepared);
    return onThreadTier(*prepared, reason);
  }

 private:
  Result<Prepared> prepare(std::optional<abi::Extent> block) {
    std::unique_ptr<llvm::Module> module = createModule(context_, machine_);
    Result<ir::ThreadKernel> kernel = lift::liftKernel(source_, name_, *module, options_.probes);
    if (!kernel) return withStatus(kernel.error(), abi::JitStatus::BadPtx);
    options_.stages.run("lift", *module, [] {});
    kernel->block = block;
    kernel->keepsLocals = options_.tier == Tier::Thread;
    ir::prepare(*kernel, options_.stages);
    return Prepared{std::move(module), *kernel};
  }

  Result<std::unique_ptr<llvm::Module>> forDebugger() {
    std::unique_ptr<llvm::Module> module = createModule(context_, machine_);
    Result<ir::ThreadKernel> kernel = lift::liftKernel(source_, name_, *module, options_.probes);
    Result<ir::LoweredKernel> lowered =
        kernel ? debugger::lowerForDebugger(*kernel, source_, options_.stages) : kernel.error();
    if (!lowered) return withStatus(lowered.error(), abi::JitStatus::BadPtx);
    lowered->note = "a debugger follows it";
    machine_.setOptLevel(llvm::CodeGenOptLevel::None);
    Prepared prepared{std::move(module), *kernel};
    return finish(prepared, *lowered);
  }

  std::unique_ptr<llvm::Module> onThreadTier(Prepared& prepared, const std::string& reason) {
    ir::LoweredKernel lowered = thread::lower(prepared.kernel, options_.stages);
    lowered.note = reason;
    const bool isLarge =
        llvm::any_of(*prepared.module, [](const llvm::Function& each) { return each.size() > kMostOptimisedBlocks; });
    machine_.setOptLevel(isLarge ? llvm::CodeGenOptLevel::None : llvm::CodeGenOptLevel::Less);
    return finish(prepared, lowered);
  }

  std::unique_ptr<llvm::Module> finish(Prepared& prepared, const ir::LoweredKernel& lowered) {
    if (!options_.stages.enabled("optimise-machine-code")) machine_.setOptLevel(llvm::CodeGenOptLevel::None);
    options_.stages.run("publish", *prepared.module, [&] { publish(lowered, name_, prepared.kernel.parameterBytes); });
    return std::move(prepared.module);
  }

  const ptx::Module& source_;
  std::string_view name_;
  const Options& options_;
  llvm::LLVMContext& context_;
  llvm::TargetMachine& machine_;
};

}  // namespace

std::unique_ptr<llvm::Module> createModule(llvm::LLVMContext& context, const llvm::TargetMachine& machine) {
  auto module = std::make_unique<llvm::Module>("kernel", context);
  module->setTargetTriple(machine.getTargetTriple().str());
  module->setDataLayout(machine.createDataLayout());
  return module;
}

Result<std::unique_ptr<llvm::Module>> compileKernel(const ptx::Module& source, std::string_view name,
                                                    const Options& options, llvm::LLVMContext& context,
                                                    llvm::TargetMachine& machine) {
  return Compilation(source, name, options, context, machine).run();
}

}  // namespace heddle::jit
