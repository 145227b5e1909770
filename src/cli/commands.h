// The commands of `heddle`. Each has a file of its own, and a row in main.cpp.
#pragma once

#include <string>
#include <vector>

#include "support/error.h"

namespace heddle::cli {

using Words = std::vector<std::string>;

/// A command is given the words after its name, and gives the exit status. An Error is heddle's own failure: main
/// prints it, and exits with 2.
using ExitStatus = Result<int>;

ExitStatus ccCommand(const Words& words);
ExitStatus runCommand(const Words& words);
ExitStatus checkCommand(const Words& words);
ExitStatus profileCommand(const Words& words);
ExitStatus traceCommand(const Words& words);
ExitStatus debugCommand(const Words& words);
ExitStatus gradeCommand(const Words& words);
ExitStatus infoCommand(const Words& words);
ExitStatus dumpCommand(const Words& words);
ExitStatus envCommand(const Words& words);
ExitStatus cacheCommand(const Words& words);

/// The toolkit's heddle-link, ptxas, nvidia-smi and __nvcc_device_query.
ExitStatus linkCommand(const Words& words);
ExitStatus ptxasCommand(const Words& words);
ExitStatus smiCommand(const Words& words);
ExitStatus deviceQueryCommand(const Words& words);

/// Its compute-sanitizer, cuda-gdb, ncu, nsys and nvprof.
ExitStatus sanitizerCommand(const Words& words);
ExitStatus cudaGdbCommand(const Words& words);
ExitStatus ncuCommand(const Words& words);
ExitStatus nsysCommand(const Words& words);
ExitStatus nvprofCommand(const Words& words);

}  // namespace heddle::cli
