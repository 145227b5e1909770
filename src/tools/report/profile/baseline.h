// Holds a profile against an earlier one, for CI.
#pragma once

#include <map>
#include <string>

#include "support/error.h"
#include "tools/report/profile/summary.h"

namespace heddle::report {

/// For each kernel's name, the sums over its launches.
using KernelTotals = std::map<std::string, findings::Counters>;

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
