#include "engine/jit/emit.h"

#include <llvm/IR/LegacyPassManager.h>

#include "engine/ir/stages.h"

namespace heddle::jit {
namespace {

std::string emitFile(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, type);
  ir::StageRunner().run({"select-instructions", ir::Stage::kRequired, [&] { passes.run(module); }}, module);
  return std::string(bytes);
}

}  // namespace

std::string emitAssembly(llvm::Module& module, const Target& target) {
  target.machine().Options.MCOptions.AsmVerbose = true;
  return emitFile(module, target.machine(), llvm::CodeGenFileType::AssemblyFile);
}

std::string emitObject(llvm::Module& module, const Target& target) {
  return emitFile(module, target.machine(), llvm::CodeGenFileType::ObjectFile);
}

}  // namespace heddle::jit
