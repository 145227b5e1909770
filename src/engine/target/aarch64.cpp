// AArch64 with NEON.
#include <llvm/Support/TargetSelect.h>

#include "engine/target/architecture.h"

namespace heddle {

const Architecture kAarch64 = {
    .type = llvm::Triple::aarch64,
    .initialise =
        [] {
          LLVMInitializeAArch64TargetInfo();
          LLVMInitializeAArch64Target();
          LLVMInitializeAArch64TargetMC();
          LLVMInitializeAArch64AsmPrinter();
        },
    .features = "",
    .describe =
        [](std::unique_ptr<llvm::TargetMachine> machine) { return std::make_unique<Target>(std::move(machine)); }};

}  // namespace heddle
