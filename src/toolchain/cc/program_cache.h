// Executables for `heddle run` and its kin, compiled once for as long as nothing that went into them changes.
#pragma once

#include <filesystem>
#include <optional>

#include "support/files.h"
#include "toolchain/cc/session.h"

namespace heddle::compiler {

struct BuiltProgram {
  std::filesystem::path executable;
  /// Holds the executable when the cache could not.
  std::optional<ScratchFolder> scratch;
};

/// `arguments` are those of `heddle cc`, without -o. Starts no other program if the cache has the result.
Result<BuiltProgram> buildProgram(const Words& arguments, const Log& log);

}  // namespace heddle::compiler
