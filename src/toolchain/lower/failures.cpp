#include "toolchain/lower/failures.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Signals.h>

#include <cstdlib>

#include "toolchain/lower/steps.h"

namespace heddle::compiler {
namespace {

/// LLVM keeps a stack of notes such as "Running pass 'X' on function '@name'".
const llvm::Function* functionInHand(const llvm::Module& module) {
  for (const auto* entry = static_cast<const llvm::PrettyStackTraceEntry*>(llvm::SavePrettyStackState());
       entry != nullptr; entry = entry->getNextEntry()) {
    std::string note;
    llvm::raw_string_ostream stream(note);
    entry->print(stream);
    const llvm::StringRef name = llvm::StringRef(note).split("on function ").second.trim("'\"@\n");
    if (const llvm::Function* function = module.getFunction(name)) return function;
  }
  return nullptr;
}

/// What the back end is known to lack, in the source's terms. Null for anything else.
const char* unsupportedPart(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::FenceInst>(instruction)) return "a fence of the host's; use __threadfence()";
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && instruction.isAtomic())
    return "an atomic access of the host's; use cuda::atomic_ref";
  if (llvm::isa<llvm::IndirectBrInst>(instruction)) return "a computed goto";
  const auto isWide = [](const llvm::Type* type) {
    return type->isFloatingPointTy() && type->getPrimitiveSizeInBits() > 64;
  };
  if (isWide(instruction.getType())) return "a floating-point type wider than double";
  return nullptr;
}

std::string placeOf(const llvm::Instruction& instruction) {
  // Heddle's own headers have no lines, and merged instructions have line 0.
  for (const llvm::DILocation* place = instruction.getDebugLoc(); place != nullptr; place = place->getInlinedAt()) {
    if (place->getLine() != 0) return placeIn(*place->getScope(), place->getLine());
  }
  return placeOfDefinition(*instruction.getFunction());
}

[[noreturn]] void stop(const std::string& message) {
  llvm::errs() << "error: " << message << "\n";
  std::_Exit(1);
}

[[noreturn]] void giveUp(const llvm::Module& module, llvm::StringRef reason) {
  const llvm::Function* function = functionInHand(module);
  const std::string cause = reason.split('\n').first.str();
  if (function == nullptr) stop(module.getSourceFileName() + ": cannot compile the device code: " + cause);
  for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
    if (const char* part = unsupportedPart(instruction)) stop(placeOf(instruction) + "device code cannot have " + part);
  }
  stop(placeOfDefinition(*function) + "cannot compile '" + llvm::demangle(function->getName()) +
       "' for the device: " + cause);
}

struct Listener : llvm::DiagnosticHandler {
  explicit Listener(const llvm::Module& listened) : module(listened) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    if (const auto* assembly = llvm::dyn_cast<llvm::DiagnosticInfoInlineAsm>(&diagnostic);
        assembly != nullptr && diagnostic.getSeverity() == llvm::DS_Error) {
      if (assembly->getInstruction() == nullptr) giveUp(module, assembly->getMsgStr().str());
      stop(placeOf(*assembly->getInstruction()) + assembly->getMsgStr().str());
    }
    // nvcc says nothing of a `#pragma unroll` that it cannot honour.
    return diagnostic.getKind() == llvm::DK_OptimizationFailure;
  }

  const llvm::Module& module;
};

}  // namespace

void explainFailures(llvm::Module& module) {
  module.getContext().setDiagnosticHandler(std::make_unique<Listener>(module));
  llvm::install_fatal_error_handler(
      [](void* failed, const char* reason, bool) { giveUp(*static_cast<llvm::Module*>(failed), reason); }, &module);
  llvm::sys::AddSignalHandler([](void* failed) { giveUp(*static_cast<llvm::Module*>(failed), "LLVM crashed"); },
                              &module);
}

}  // namespace heddle::compiler
