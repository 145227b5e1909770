// The timeline as lists: sums by name, and a trace for Perfetto.
#pragma once

#include <initializer_list>

#include "tools/report/profile/summary.h"
#include "tools/report/profile/table.h"

namespace heddle::report {

/// Anything with a start and a time, in microseconds.
struct Activity {
  enum class Kind : uint8_t { Kernel, Transfer, Call, Range };

  Kind kind;
  std::string name;
  double start, time;
  uint32_t process;
  const findings::Span* span;  ///< Null on the host.
};

/// In the order of their starts. A library's routine counts as a kernel.
std::vector<Activity> activitiesOf(const findings::Profile& profile, const ProfileSummary& summary);

struct Statistic {
  std::string name;
  double share, total;
  std::vector<double> values;  ///< Ascending.
};

/// The largest total first.
std::vector<Statistic> statisticsOf(
    const std::vector<Activity>& activities, std::initializer_list<Activity::Kind> kinds,
    double (*value)(const Activity&) = [](const Activity& one) { return one.time; });

/// A row for each piece of the GPU's work.
Table gpuTraceTable(const findings::Profile& profile, const std::vector<Activity>& activities);

/// Chrome's trace format, which Perfetto opens.
std::string perfettoJson(const findings::Profile& profile, const ProfileSummary& summary);

}  // namespace heddle::report
