// What each architecture's file supplies. Private to this folder.
#pragma once

#include "engine/target/target.h"

namespace heddle {

struct Architecture {
  llvm::Triple::ArchType type;
  /// Registers LLVM's back end.
  void (*initialise)();
  /// What is added to the features of any CPU.
  const char* features;
  std::unique_ptr<Target> (*describe)(std::unique_ptr<llvm::TargetMachine> machine);
};

extern const Architecture kX86;
extern const Architecture kAarch64;

}  // namespace heddle
