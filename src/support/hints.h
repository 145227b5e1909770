// Whether heddle may give advice that nobody asked for.
#pragma once

#include "os/files.h"
#include "os/this_process.h"

namespace heddle {

/// HEDDLE_HINTS is 1 or 0. Without it, only a person at a terminal gets hints, and not while a tool watches.
inline bool wantsHints() {
  const std::string wish = os::variable("HEDDLE_HINTS");
  return os::variable("HEDDLE_TOOL").empty() && (wish.empty() ? os::isTerminal(stderr) : wish != "0");
}

}  // namespace heddle
