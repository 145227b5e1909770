// What clang is told for each side of a .cu file.
#pragma once

#include "toolchain/cc/session.h"

namespace heddle::compiler {

/// A clang command without its input and output, in two parts.
struct ClangFlags {
  /// The program, and all that changes the meaning of heddle's headers. A precompiled header is made with these.
  Command language;
  /// The rest: search folders, the program's own macros, warnings.
  Words particular;
};

ClangFlags deviceFlags(const Session& session, Architecture architecture);

/// Leaves out the options of -Xcompiler that only GCC has, with a warning.
ClangFlags hostFlags(Session& session, Architecture architecture);

/// The host compiler and its flags for a C or C++ file.
Command plainSourceFlags(const Options& options, Language language);

/// The flags that write a rule for make into `file`.
Words dependencyFlags(const DependencyOptions& dependencies, const std::string& target, const std::string& file);

}  // namespace heddle::compiler
