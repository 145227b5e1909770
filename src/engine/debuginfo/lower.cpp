#include "engine/debuginfo/lower.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/MemoryBufferRef.h>

#include "engine/debuginfo/lines.h"
#include "engine/debuginfo/threads.h"
#include "engine/debuginfo/variables.h"
#include "engine/prepare/prepare.h"
#include "engine/thread/thread.h"
#include "ptx/literal_image.h"

namespace heddle::debugger {
namespace {

/// Without -G there is none, and then an empty module stands for it.
Result<std::unique_ptr<llvm::Module>> readOriginal(const std::string& bitcode, llvm::LLVMContext& context) {
  if (bitcode.empty()) return std::make_unique<llvm::Module>("", context);
  auto module = llvm::parseBitcodeFile(llvm::MemoryBufferRef(bitcode, "debug information"), context);
  if (!module) return Error{"the debug information cannot be read: " + llvm::toString(module.takeError())};
  return std::move(*module);
}

}  // namespace

Result<ir::LoweredKernel> lowerForDebugger(ir::ThreadKernel& kernel, const ptx::Module& source,
                                           const ir::Stages& stages) {
  llvm::Module& module = *kernel.function->getParent();
  const Result<std::unique_ptr<llvm::Module>> original =
      readOriginal(ptx::debugBitcodeIn(*source.text), module.getContext());
  HEDDLE_TRY(original);
  const ptx::Function* syntax = source.findKernel(kernel.function->getName());
  const Result<ptx::KernelLayout> layout = ptx::layOut(source, *syntax);
  HEDDLE_TRY(layout);

  kernel.keepsLocals = kernel.isDebugged = true;
  const std::vector<LocalVariable> locals = findLocals(module, **original);
  ir::prepare(kernel, stages);
  stages.run("restore-scopes", module, [&] { restoreScopes(module, **original); });
  stages.run("mark-lines", module, [&] { markLines(module); });
  const ir::LoweredKernel lowered = thread::lower(kernel, stages);
  stages.run("describe", module, [&] {
    llvm::Function* refresh = describeGlobals(module, **original, source, *layout);
    describeLocals(module, locals);
    exposeThreads(lowered, *refresh);
  });
  return lowered;
}

}  // namespace heddle::debugger
