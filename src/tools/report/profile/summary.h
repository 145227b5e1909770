// A profile, boiled down to what a person reads.
#pragma once

#include <string>
#include <vector>

#include "tools/findings/profile.h"

namespace heddle::report {

/// Launches of one kernel that counted the same. A kernel with many different launches has one row for them all.
struct KernelRow {
  std::string name;
  const findings::Measurement* shown = nullptr;  ///< The slowest that has lines.
  uint64_t launches = 0;
  double time = 0;  ///< Of them all.
  bool isMixed = false;
};

struct ProfileSummary {
  std::string program;
  std::vector<KernelRow> rows;  ///< The longest first.
  std::vector<uint32_t> rowOf;  ///< For each measurement.
  findings::EnumArray<findings::Work, uint64_t> counts = {};
  findings::EnumArray<findings::Work, double> times = {};
  double end = 0;  ///< Of the timeline.
  /// Sentences on the program as a whole, and on how far the figures can be trusted.
  std::vector<std::string> advice, notes;
};

ProfileSummary summarize(const findings::Profile& profile, std::string program);

}  // namespace heddle::report
