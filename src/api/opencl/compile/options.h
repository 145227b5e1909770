// The options of clBuildProgram, clCompileProgram and clLinkProgram.
#pragma once

#include "api/opencl/errors.h"

namespace heddle::opencl {

struct BuildOptions {
  /// For clang -cc1.
  std::vector<std::string> flags;
  std::vector<std::string> includeFolders;
  bool createsLibrary = false;
};

/// A failure has the given code, which differs between the three calls.
Result<BuildOptions> parseCompilerOptions(const std::string& text, cl_int invalid);
Result<BuildOptions> parseLinkerOptions(const std::string& text);

}  // namespace heddle::opencl
