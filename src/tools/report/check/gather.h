// From the files that a run's processes left to one report.
#pragma once

#include "tools/findings/results.h"
#include "tools/report/check/filter.h"
#include "tools/report/sources.h"

namespace heddle::report {

/// Names host addresses with `symbolizer`, merges the findings of one problem on the same lines, leaves out those that
/// only follow from another, puts the rest into words, and filters them.
Result<CheckReport> gatherReport(const std::vector<findings::ProcessResults>& processes, const Filter& filter,
                                 const std::string& symbolizer, Sources& sources);

}  // namespace heddle::report
