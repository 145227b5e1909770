// The programs and files that compilation needs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "toolchain/cc/options.h"

namespace heddle::compiler {

/// The version of CUDA that heddle stands in for.
inline constexpr unsigned kCudaMajor = 13;
inline constexpr unsigned kCudaMinor = 0;

/// A file of the LLVM installation that heddle was built against, such as "bin/clang".
std::filesystem::path llvmFile(const std::string& relative);

std::filesystem::path pluginFile();
std::filesystem::path lowerProgram();

/// What compiles C or C++ files, and links: -ccbin's choice, or else GCC as for nvcc, or else clang.
std::string hostCompiler(const Options& options, Language language);

/// Whether the folder belongs to NVIDIA's toolkit, whose headers and libraries must not be mixed with heddle's.
bool isInForeignToolkit(const std::filesystem::path& folder);

/// Changes whenever clang or one of heddle's headers does.
std::string headersStamp();

}  // namespace heddle::compiler
