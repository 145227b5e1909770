#include "toolchain/cc/bundle.h"

#include "os/files.h"
#include "support/installation.h"
#include "support/process.h"

namespace heddle::compiler {
namespace {

/// The system's clang comes with the C++ library, and can stand in for g++.
bool lacksHostCompiler(const Options& options) {
  return options.hostCompiler.empty() && bundledLlvmFolder() && !findOnPath("g++");
}

std::string commandThatInstallsGcc() {
  constexpr std::pair<const char*, const char*> kCommandsByManager[] = {
      {"dnf", "sudo dnf install gcc-c++"}, {"zypper", "sudo zypper install gcc-c++"}, {"pacman", "sudo pacman -S gcc"}};
  for (const auto& [manager, command] : kCommandsByManager) {
    if (findOnPath(manager)) return command;
  }
  return "sudo apt install g++";
}

}  // namespace

std::optional<std::filesystem::path> bundledLlvmFolder() {
  const std::filesystem::path folder = toolkitFolder() / "llvm";
  return os::exists(folder) ? std::optional(folder) : std::nullopt;
}

Status requireHostCompiler(const Options& options) {
  if (!lacksHostCompiler(options)) return {};
  return Error{"host code needs g++, as it does with nvcc; install it with `" + commandThatInstallsGcc() + "`"};
}

Words standardHeaderFlags(const Options& options) {
  if (!lacksHostCompiler(options)) return {};
  const std::filesystem::path folder = toolkitFolder() / "llvm/include";
  return {"-nostdlibinc", "-stdlib++-isystem", folder / "c++", "-idirafter", folder / "c"};
}

}  // namespace heddle::compiler
