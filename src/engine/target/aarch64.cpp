// AArch64 with NEON.
#include <llvm/Support/TargetSelect.h>

#include "engine/target/architecture.h"

namespace heddle {
namespace {

class Aarch64 final : public Target {
 public:
  using Target::Target;

  /// `preserve_all` would keep more, but LLVM 19 then saves registers past the 512 bytes that `stp` reaches, and its
  /// offsets wrap.
  void preserveRegisters(llvm::Function& helper) const override {
    helper.setCallingConv(llvm::CallingConv::AArch64_VectorCall);
  }
};

}  // namespace

const Architecture kAarch64 = {.type = llvm::Triple::aarch64,
                               .initialise =
                                   [] {
                                     LLVMInitializeAArch64TargetInfo();
                                     LLVMInitializeAArch64Target();
                                     LLVMInitializeAArch64TargetMC();
                                     LLVMInitializeAArch64AsmPrinter();
                                   },
                               .features = "",
                               .describe = [](std::unique_ptr<llvm::TargetMachine> machine) -> std::unique_ptr<Target> {
                                 return std::make_unique<Aarch64>(std::move(machine));
                               }};

}  // namespace heddle
