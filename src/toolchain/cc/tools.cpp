#include "toolchain/cc/tools.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/process.h"
#include "toolchain/cc/bundle.h"

namespace heddle::compiler {

namespace fs = std::filesystem;

fs::path llvmFile(const std::string& relative) { return bundledLlvmFolder().value_or(HEDDLE_LLVM_FOLDER) / relative; }

fs::path pluginFile() { return toolkitFolder() / "lib64/heddle-plugin.so"; }

fs::path lowerProgram() { return toolkitFolder() / "bin/heddle-lower"; }

std::string hostCompiler(const Options& options, Language language) {
  const std::string gcc = language == Language::C ? "gcc" : "g++";
  std::error_code ignored;
  if (fs::is_directory(options.hostCompiler, ignored)) return fs::path(options.hostCompiler) / gcc;
  if (!options.hostCompiler.empty()) return options.hostCompiler;
  return findOnPath(gcc).value_or(llvmFile(language == Language::C ? "bin/clang" : "bin/clang++"));
}

bool isInForeignToolkit(const fs::path& folder) {
  std::error_code ignored;
  const auto holds = [&](const char* file) { return fs::exists(folder / file, ignored); };
  // A distribution's package puts the toolkit among the system's own files, which are searched last anyway.
  if (fs::equivalent(folder / "..", "/usr/include", ignored)) return false;
  return holds("crt/host_config.h") || (holds("../crt/host_config.h") && holds("thrust"));
}

std::string headersStamp() {
  std::string stamps = fileStamp(llvmFile("bin/clang"));
  std::error_code failure;
  for (fs::recursive_directory_iterator entry(toolkitFolder() / "include", failure), end; !failure && entry != end;
       entry.increment(failure)) {
    if (!entry->is_directory(failure)) stamps += fileStamp(entry->path());
  }
  return hashOf({version(), toolkitFolder().native(), stamps});
}

}  // namespace heddle::compiler
