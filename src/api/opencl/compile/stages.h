// From OpenCL C to what the driver loads. Each stage is another program, and its result is cached.
// When that program fails, the Error's message is what it printed: the build log.
#pragma once

#include "api/opencl/compile/binary.h"
#include "api/opencl/compile/options.h"

namespace heddle::opencl {

struct Source {
  std::string name;
  std::string text;
};

/// Gives a compiled object. `headers` are found by their names before any file.
Result<Binary> compileSource(const Source& source, const std::vector<Source>& headers, const BuildOptions& options);

/// Gives a library.
Result<Binary> linkBinaries(const std::vector<Shared<const Binary>>& inputs);

/// Which ranges an executable's image serves. See builtins/work_items.cl.
enum class Ranges : uint8_t { Plain, Any };

Result<Binary> makeExecutable(const Binary& input, Ranges ranges);

}  // namespace heddle::opencl
