// Python programs, whose libraries find the device through the package in lib/heddle/python.
#pragma once

#include "cli/program.h"

namespace heddle::cli {

bool isPythonScript(const std::string& word);

/// Whether the executable is an interpreter, or a script for one, as `pytest` and `torchrun` are.
bool startsPython(const std::filesystem::path& executable);

/// The interpreter is HEDDLE_PYTHON; or else that of the virtual environment which holds heddle, unless another is
/// active; or else `python3` on PATH.
Result<Program> findPythonFor(const ProgramRequest& request);

/// Has every Python that this process starts, directly or not, adapt PyTorch, Numba and their kin as it imports them.
void supplyPythonPackage();

}  // namespace heddle::cli
