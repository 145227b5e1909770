// One run of the compiler: its options, the folder for its stages' files, and the programs that it starts.
#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "support/process.h"
#include "toolchain/cc/options.h"
#include "toolchain/cc/warning_filter.h"

namespace heddle::compiler {

/// Where diagnostics and the lines of --verbose go.
struct Log {
  std::function<void(std::string_view)> write;
  bool coloured = false;

  static Log standardError();
};

class Session {
 public:
  Session(const Options& options, Log log, std::filesystem::path workFolder)
      : options_(options), log_(std::move(log)), workFolder_(std::move(workFolder)) {}

  const Options& options() const { return options_; }
  bool coloured() const { return log_.coloured; }

  /// A path with no extension in the work folder, named after `source` and unlike any given before.
  std::string newStem(const std::filesystem::path& source);

  /// Tell heddle's headers the version of the host compiler, if that is GCC.
  const Words& hostCompilerMacros() const;

  /// May be called from any thread, as may the functions below.
  void print(std::string_view text);

  /// Clang's diagnostics, less the warnings that another side or architecture has given.
  std::string withoutRepeatedWarnings(std::string_view diagnostics);
  /// Prints a line of --verbose and --dryrun, in nvcc's form.
  void announce(const std::string& stage);

  /// Announces and runs the command, and passes on what it prints. Under --dryrun it only announces.
  Status run(const Command& command);

  /// Passes on what a command printed, and turns its failure into an Error.
  Status conclude(const Command& command, const ProcessResult& result);

 private:
  const Options& options_;
  Log log_;
  std::filesystem::path workFolder_;
  std::set<std::string> stems_;
  std::mutex printing_;
  WarningFilter warnings_;
  mutable std::once_flag hostCompilerAsked_;
  mutable Words hostCompilerMacros_;
};

}  // namespace heddle::compiler
