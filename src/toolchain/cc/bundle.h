// The wheel's own clang, which may find itself on a machine that has no compiler, nor even the C library's headers.
#pragma once

#include <filesystem>
#include <optional>

#include "toolchain/cc/options.h"

namespace heddle::compiler {

/// Nothing if this installation uses the system's LLVM.
std::optional<std::filesystem::path> bundledLlvmFolder();

/// Fails, with the command that installs g++, if that is needed for host code and is absent.
Status requireHostCompiler(const Options& options);

/// Without a host compiler, these lead clang to the wheel's copy of the standard headers, which is enough for kernels.
Words standardHeaderFlags(const Options& options);

}  // namespace heddle::compiler
