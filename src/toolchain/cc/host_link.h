// The link of a program or a shared library.
#pragma once

#include "toolchain/cc/session.h"

namespace heddle::compiler {

/// The static libraries that -l names and -L leads to.
Words staticLibraries(const Options& options);

/// The flag that finds the toolkit's libraries, as the link line has it.
std::string toolkitLibraryFlag();

/// Links the device code that awaits it, and then everything.
Status linkProgram(Session& session, Words files, const std::string& output);

/// What bin/heddle-link runs. CMake links by itself, with the program that it sees link under -v and with no run path
/// to the toolkit. So -v shows it heddle-link, which is the host compiler with those paths added.
Command linkerForBuildTools(const Words& arguments);

}  // namespace heddle::compiler
