// Holds a profile against an earlier one, for CI.
#pragma once

#include <map>
#include <string>

#include "support/error.h"
#include "tools/report/profile/summary.h"

namespace heddle::report {

/// The sums over a kernel's launches.
struct KernelTotal {
  findings::Counters counters = {};
  bool isSampled = false;
};

/// By the kernels' names.
using KernelTotals = std::map<std::string, KernelTotal>;

/// From a file that --json wrote.
Result<KernelTotals> readBaseline(const std::string& path);

struct Comparison {
  std::string text;
  bool passes = true;
};

/// It fails if a counter of cost has grown by more than `tolerance` per cent, or if no kernel is in both.
Comparison compareWithBaseline(const KernelTotals& baseline, const findings::Profile& profile,
                               const ProfileSummary& summary, double tolerance);

}  // namespace heddle::report
