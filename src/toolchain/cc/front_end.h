// One run of clang on one side of a .cu file, with heddle's headers precompiled.
#pragma once

#include <optional>

#include "toolchain/cc/clang_flags.h"

namespace heddle::compiler {

class FrontEnd {
 public:
  /// `action` is the input, the output, and what to make. `remedies` is a path for a folder of the plugin's.
  FrontEnd(Session& session, ClangFlags flags, Words action, std::filesystem::path remedies)
      : session_(session), flags_(std::move(flags)), action_(std::move(action)), remedies_(std::move(remedies)) {}

  /// Precompiles the headers if the cache lacks them, and starts clang, which ends with this object.
  Status start();

  /// Waits for clang, runs it again while the plugin finds remedies for its errors, and prints its last diagnostics.
  Status finish();

 private:
  Command command() const;

  Session& session_;
  ClangFlags flags_;
  Words action_;
  std::filesystem::path remedies_;
  std::optional<std::filesystem::path> precompiled_;
  std::optional<Process> process_;
};

}  // namespace heddle::compiler
