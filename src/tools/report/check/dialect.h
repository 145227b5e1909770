// Reports are written in the words of CUDA C++, and put into those of the kernel's own language.
#pragma once

#include <string>
#include <string_view>

#include "tools/findings/finding.h"
#include "tools/report/sources.h"

namespace heddle::report {

enum class Dialect : uint8_t { Cuda, OpenCl, Python, Triton };

Dialect dialectOf(const findings::Finding& finding, Sources& sources);

/// For heddle's own words only: names from the program go in afterwards.
std::string translate(std::string_view text, Dialect dialect);

}  // namespace heddle::report
