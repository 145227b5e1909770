// One run of clang on one side of a .cu file, with heddle's headers precompiled.
#pragma once

#include <optional>

#include "toolchain/cc/clang_flags.h"

namespace heddle::compiler {

class FrontEnd {
 public:
  /// `action` is the input, the output, and what to make.
  FrontEnd(Session& session, ClangFlags flags, Words action)
      : session_(session), flags_(std::move(flags)), action_(std::move(action)) {}

  /// Precompiles the headers if the cache lacks them, and starts clang, which ends with this object.
  Status start();

  /// Waits for clang, and prints its diagnostics.
  Status finish();

 private:
  Command command() const;

  Session& session_;
  ClangFlags flags_;
  Words action_;
  std::optional<std::filesystem::path> precompiled_;
  std::optional<Process> process_;
};

}  // namespace heddle::compiler
