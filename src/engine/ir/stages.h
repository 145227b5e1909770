// Running the engine's passes so that each can be seen, verified, switched off, and run alone.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

#include <functional>
#include <vector>

#include "engine/ir/verify.h"

namespace llvm {
class TargetMachine;
}

namespace heddle::ir {

struct Stage {
  /// An optional stage only makes the result faster.
  enum Need : bool { kOptional, kRequired };

  llvm::StringRef name;
  Need need;
  std::function<void()> run;
  /// The invariants that hold from now on.
  uint32_t establishes = 0;
};

/// Its stages refer to the kernel that it was made for, and share whatever else they hand on.
using Pipeline = std::vector<Stage>;

class StageRunner {
 public:
  bool dump = false;    ///< Print the module to stderr after each stage.
  bool time = false;    ///< Print each stage's time on the CPU, and the size of its result, to stderr.
  bool verify = false;  ///< Run LLVM's verifier and ours after each stage, and abort with the stage's name.
  llvm::StringSet<> disabled;

  bool isEnabled(llvm::StringRef name) const { return !disabled.contains(name); }
  /// For a module that has just been made: checks it, and forgets the invariants of the one before.
  void begin(llvm::StringRef source, llvm::Module& module, uint32_t invariants = 0);
  /// For a module that other stages have made.
  void assume(uint32_t invariants) { invariants_ |= invariants; }
  uint32_t invariants() const { return invariants_; }
  void run(const Stage& stage, llvm::Module& module);
  void run(const Pipeline& pipeline, llvm::Module& module);

 private:
  uint32_t invariants_ = 0;
};

/// The name of the stage that is running, if any, for the message of a crash.
llvm::StringRef currentStage();

/// Runs LLVM's passes, given in the syntax of `opt --passes`. `machine` lends its cost model.
void runLlvmPasses(llvm::Module& module, llvm::StringRef pipeline, llvm::TargetMachine* machine = nullptr);
bool namesLlvmPasses(llvm::StringRef pipeline);

}  // namespace heddle::ir
