// OpenCL is given source as a string, but a report names a file and shows its lines.
#pragma once

#include "api/opencl/compile/stages.h"

namespace heddle::opencl {

/// `program.cl` in a plain run. Under a tool: the .cl file that has this very text, if the executable or its arguments
/// name it, or it lies in the working folder, beside the executable or in an include folder; or else a copy among the
/// tool's results.
Source nameSource(const std::string& text, const BuildOptions& options);

}  // namespace heddle::opencl
