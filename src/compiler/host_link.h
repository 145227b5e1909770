// The link of a program or a shared library.
#pragma once

#include "compiler/session.h"

namespace heddle::compiler {

/// The static libraries that -l names and -L leads to.
Words staticLibraries(const Options& options);

/// The flag that finds the toolkit's libraries, as the link line has it.
std::string toolkitLibraryFlag();

/// Links the device code that awaits it, and then everything.
Status linkProgram(Session& session, Words files, const std::string& output);

}  // namespace heddle::compiler
