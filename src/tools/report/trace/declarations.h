// What the source calls a kernel's arrays, and how it shapes them. PTX keeps neither, so the types come from the
// kernel's symbol and the names from its text.
#pragma once

#include <optional>

#include "tools/findings/traced_launch.h"
#include "tools/report/sources.h"
#include "tools/report/trace/elements.h"

namespace heddle::report::trace {

struct Declaration {
  std::string name;
  ElementType type;
  /// Empty where the source does not say, as for a pointer.
  std::vector<int64_t> shape;
  /// In bytes, for Numba's arrays. Empty means row order.
  std::vector<int64_t> strides;
};

/// One for each of the launch's regions.
std::vector<Declaration> declarationsOf(const findings::TracedLaunch& launch, Sources& sources);

/// A parameter of a kernel in C++, and how its type is spelt. `inside` is a place in the kernel.
std::optional<std::pair<Declaration, std::string>> parameterOf(const std::string& symbol,
                                                               const findings::SourcePlace& inside, size_t index,
                                                               Sources& sources);

}  // namespace heddle::report::trace
