#include "engine/debuginfo/lower.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/MemoryBufferRef.h>

#include "engine/debuginfo/lines.h"
#include "engine/debuginfo/threads.h"
#include "engine/debuginfo/variables.h"
#include "engine/prepare/prepare.h"
#include "engine/thread/thread.h"

namespace heddle::debugger {
namespace {

/// Without -G there is none, and then an empty module stands for it.
Result<std::unique_ptr<llvm::Module>> readOriginal(std::string_view bitcode, llvm::LLVMContext& context) {
  if (bitcode.empty()) return std::make_unique<llvm::Module>("", context);
  auto module = llvm::parseBitcodeFile(llvm::MemoryBufferRef(bitcode, "debug information"), context);
  if (!module) return Error{"the debug information cannot be read: " + llvm::toString(module.takeError())};
  return std::move(*module);
}

}  // namespace

Status lowerForDebugger(ir::ThreadKernel& kernel, const ptx::Module& source, std::string_view bitcode,
                        ir::StageRunner& runner, ir::LoweredKernel& lowered) {
  constexpr auto kRequired = ir::Stage::kRequired;
  llvm::Module& module = *kernel.function->getParent();
  HEDDLE_LET(original, readOriginal(bitcode, module.getContext()));
  HEDDLE_LET(layout, ptx::layOut(source, *source.findKernel(kernel.function->getName())));

  const std::vector<LocalVariable> locals = findLocals(module, *original);
  runner.run(ir::preparation(kernel), module);
  runner.run({"restore-scopes", kRequired, [&] { restoreScopes(module, *original); }}, module);
  runner.run({"mark-lines", kRequired, [&] { markLines(module); }}, module);
  runner.run(thread::pipeline(kernel, lowered), module);
  const auto describe = [&] {
    llvm::Function* refresh = describeGlobals(module, *original, source, layout);
    describeLocals(module, locals);
    exposeThreads(lowered, *refresh);
  };
  runner.run({"describe", kRequired, describe}, module);
  return {};
}

}  // namespace heddle::debugger
