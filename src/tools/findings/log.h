// The checker's findings, on their way from a process to the report.
#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "tools/findings/finding.h"
#include "tools/findings/results.h"

namespace heddle::findings {

/// One for the process. Any thread may use it.
class Log {
 public:
  explicit Log(ResultsFile file) : file_(std::move(file)) {}

  /// Writes it at once. If this problem was added for the same places before, only the count is written. Count within
  /// a launch yourself, and add the sum when the launch ends.
  /// Gives its number, for `withdraw`.
  size_t add(Finding finding);
  /// Takes one off the count of an earlier finding. One that is left with none is not read back.
  void withdraw(size_t number);

  /// Notes that a launch was checked, so that the report can say how much it has seen.
  void countLaunch(const std::string& kernel, bool literal);

 private:
  ResultsFile file_;
  std::mutex mutex_;
  std::unordered_map<std::string, size_t> numbers_;
};

struct ProcessLog {
  std::vector<Finding> findings;
  uint64_t launches = 0;
  /// Those that were launched, and whether each had a literal image.
  std::map<std::string, bool> kernels;
};

/// What a Log wrote.
Result<ProcessLog> readLog(const ProcessResults& results);

}  // namespace heddle::findings
