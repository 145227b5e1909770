#include "engine/jit/emit.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Object/ObjectFile.h>

#include "os/library.h"
#include "support/files.h"
#include "support/process.h"

namespace heddle::jit {
namespace {

std::string emitFile(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, type);
  passes.run(module);
  return std::string(bytes);
}

bool callsHelpers(const std::string& object) {
  const auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile(llvm::MemoryBufferRef(object, "")));
  return llvm::any_of(file->symbols(), [](const llvm::object::SymbolRef& symbol) {
    return (llvm::cantFail(symbol.getFlags()) & llvm::object::SymbolRef::SF_Undefined) != 0;
  });
}

/// Where the CPU lacks an instruction, LLVM calls a function of these libraries.
void addHelperLibraries(Command& command) {
  command.emplace_back("--as-needed");
  for (std::string& file : os::helperLibraries()) command.push_back(std::move(file));
}

Status link(Command command) {
  // In the order of their speed on one small file. lld spends most of its time loading LLVM.
  for (const char* linker : {"ld.gold", "ld", "ld.lld-19"}) {
    command.front() = linker;
    const Result<ProcessResult> result = runProcess(command);
    if (!result) continue;
    return result->succeeded() ? Status() : Error{"the linker failed: " + result->err};
  }
  return Error{"there is no linker in PATH; install binutils"};
}

}  // namespace

std::string emitAssembly(llvm::Module& module, llvm::TargetMachine& machine) {
  machine.Options.MCOptions.AsmVerbose = true;
  return emitFile(module, machine, llvm::CodeGenFileType::AssemblyFile);
}

Status emitSharedObject(llvm::Module& module, llvm::TargetMachine& machine, const std::string& path) {
  const std::string object = emitFile(module, machine, llvm::CodeGenFileType::ObjectFile);
  const Result<ScratchFolder> folder = ScratchFolder::create();
  HEDDLE_TRY(folder);
  const std::string objectPath = folder->path() / "kernel.o";
  HEDDLE_TRY(writeFile(objectPath, object));
  Command command = {"ld", "-shared", "--eh-frame-hdr", "--no-undefined", "-z", "now", "-o", path, objectPath};
  if (callsHelpers(object)) addHelperLibraries(command);
  return link(std::move(command));
}

}  // namespace heddle::jit
