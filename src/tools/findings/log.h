// The checker's findings, on their way from a process to the report.
#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include <atomic>
#include <set>
#include "tools/findings/finding.h"
#include "tools/findings/results.h"

namespace heddle::findings {

/// One for the process. Any thread may use it.
class Log {
 public:
  explicit Log(ResultsFile file);

  /// Writes it at once. If this problem was added for the same places before, only the count is written. Count within
  /// a launch yourself, and add the sum when the launch ends.
  /// Gives its number, for `withdraw`.
  size_t add(Finding finding);
  /// Takes one off the count of an earlier finding. One that is left with none is not read back.
  void withdraw(size_t number);

  /// Notes that a launch was checked, so that the report can say how much it has seen.
  /// Gives its number, for the next two.
  uint64_t startLaunch(const std::string& kernel, bool literal);
  /// A first word of a finding, which is read back only if the launch never ends.
  void addEarly(uint64_t launch, Finding finding);
  void endLaunch(uint64_t launch);

  /// The checker has stopped looking at something. The sentence says at what and why, and is written once.
  void giveUp(const std::string& sentence);
  /// In the handler of a fault that is not the checker's. The heap may be damaged, so it allocates nothing.
  void noteFault(const os::Fault& fault);
  void noteExit();

 private:
  ResultsFile file_;
  std::mutex mutex_;
  std::unordered_map<std::string, size_t> numbers_;
  std::set<std::string> gaps_;
  std::atomic<uint64_t> launches_ = 0;
  std::atomic<uint32_t> faults_ = 0;
  const std::string executable_;
};

struct ProcessLog {
  std::vector<Finding> findings;
  uint64_t launches = 0;
  /// Those that were launched, and whether each had a literal image.
  std::map<std::string, bool> kernels;
  /// What was not checked, in sentences.
  std::vector<std::string> gaps;
  /// The kernel of the first launch that never ended.
  std::string runningKernel;
  /// Where the process faulted, unless it went on to exit.
  std::optional<HostCall> crash;
};

/// What a Log wrote.
Result<ProcessLog> readLog(const ProcessResults& results);

}  // namespace heddle::findings
