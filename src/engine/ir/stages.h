// Running the engine's passes so that each can be seen, verified and switched off.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

namespace llvm {
class TargetMachine;
}

namespace heddle::ir {

struct Stages {
  bool dump = false;    ///< Print the module to stderr after each stage.
  bool verify = false;  ///< Run LLVM's verifier after each stage, and abort with the stage's name.
  llvm::StringSet<> disabled;

  /// Runs a stage that the result depends on.
  void run(llvm::StringRef name, const llvm::Module& module, llvm::function_ref<void()> stage) const;
  /// Runs a stage that only makes the result faster, unless it is disabled.
  void optimise(llvm::StringRef name, const llvm::Module& module, llvm::function_ref<void()> stage) const;
  bool enabled(llvm::StringRef name) const { return !disabled.contains(name); }
};

/// Runs LLVM's passes, given in the syntax of `opt --passes`. `machine` lends its cost model.
void runLlvmPasses(llvm::Module& module, llvm::StringRef pipeline, llvm::TargetMachine* machine = nullptr);

}  // namespace heddle::ir
