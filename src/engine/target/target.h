// The CPU that code is made for.
#pragma once

#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string_view>

#include "support/error.h"

namespace heddle::jit {

/// `cpu` is native, avx512, avx2, baseline, aarch64, or one of LLVM's names for a CPU of this machine's architecture.
Result<std::unique_ptr<llvm::TargetMachine>> createMachine(std::string_view cpu);

/// Fails if this machine lacks the vector instructions that code for `machine` has.
Status checkRunsHere(const llvm::TargetMachine& machine);

}  // namespace heddle::jit
