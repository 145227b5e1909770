// The Python lines that led to a call, when the program is an interpreter.
#pragma once

#include "tools/findings/place.h"

namespace heddle::findings {

/// The calling thread's frames, innermost first. Empty if the process has no Python, or this thread runs none.
std::vector<SourcePlace> pythonStack();

}  // namespace heddle::findings
