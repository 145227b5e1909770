// A launch's figures under the names that Nsight Compute and nvprof give them.
#pragma once

#include <span>

#include "tools/findings/profile.h"

namespace heddle::report {

struct Metric {
  std::string_view name;
  std::string_view unit;
  double (*value)(const findings::Measurement& launch, const findings::GpuFacts& gpu);
  std::string_view nvprofName = {};
  /// For one that is shown by default.
  std::string_view section = {}, label = {};

  std::string text(const findings::Measurement& launch, const findings::GpuFacts& gpu) const;
};

/// Those of a section stand together.
std::span<const Metric> metrics();

}  // namespace heddle::report
