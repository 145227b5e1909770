// What nvcc would do with a command line.
#pragma once

#include "toolchain/cc/session.h"

namespace heddle::compiler {

struct Compiled {
  /// The last file that was written.
  std::string output;
  /// Every file that was read, if the options ask for dependencies.
  Words read;
};

/// Carries out any goal that has inputs; for Goal::Run it only makes the program. Diagnostics go to `log`.
Result<Compiled> compile(Options options, const Log& log);

}  // namespace heddle::compiler
