// What an executable's bytes tell of whether it can run on the CPU device.
#pragma once

#include <filesystem>

#include "support/error.h"

namespace heddle::cli {

/// Fails, with the way to rebuild it, for one that holds NVIDIA's static runtime or whose kernels are machine code
/// alone.
Status checkRunsOnCpu(const std::filesystem::path& executable);

bool linksOpenMpi(const std::filesystem::path& executable);

}  // namespace heddle::cli
