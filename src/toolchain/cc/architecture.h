// GPU architectures: the names that nvcc has ever had, and what clang compiles for each.
#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace heddle::compiler {

/// An architecture that clang has.
struct Architecture {
  /// 75 for sm_75.
  unsigned number = 75;
  /// sm_90a, whose code runs on that architecture alone.
  bool specific = false;

  std::string name() const;
  auto operator<=>(const Architecture&) const = default;
};

/// What a value of -arch stands for: sm_86, compute_120a, native, all or all-major.
Result<std::vector<Architecture>> parseArchitectures(std::string_view name);

/// The numbers of the architectures that today's nvcc lists.
std::vector<unsigned> currentArchitectures();

}  // namespace heddle::compiler
