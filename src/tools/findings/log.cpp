// A line is a word and its data:
//   finding JSON        the first of a problem at its places
//   again NUMBER COUNT  more of an earlier finding, counted from 0
//   withdraw NUMBER     one less of it
//   launch KERNEL       a launch was checked
//   optimised KERNEL    a launch was checked, of a kernel that has no literal image
#include "tools/findings/log.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "tools/findings/finding_json.h"

/// `heddle debug` has a breakpoint here.
extern "C" [[gnu::noinline, gnu::visibility("default")]] void heddleOnFinding(int isError) {
  asm volatile("" : : "r"(isError) : "memory");
}

namespace heddle::findings {
namespace {

/// Findings with one key are sure to be merged by the report, which also merges others once it knows their lines.
std::string keyOf(Finding& finding) {
  std::string key = fmt::format("{} {}", rowOf(finding.problem).name, finding.failure.error);
  const auto addPlace = [&](const SourcePlace& at) { key += fmt::format(" {}:{}:{}", at.file, at.line, at.column); };
  if (finding.launch) key += finding.launch->kernel;
  // The report adds up the sizes of leaks.
  if (finding.problem == Problem::Leak && finding.object) key += std::to_string(finding.object->bytes);
  for (const Event& event : finding.events) addPlace(event.place);
  forEachCall(finding, [&](const HostCall& call) {
    for (const HostFrame& frame : call.stack) key += fmt::format(" {:x}", frame.address);
    std::ranges::for_each(call.script, addPlace);
  });
  return key;
}

}  // namespace

size_t Log::add(Finding finding) {
  size_t number = 0;
  {
    const std::lock_guard lock(mutex_);
    const auto [entry, isNew] = numbers_.try_emplace(keyOf(finding), numbers_.size());
    number = entry->second;
    if (!isNew) {
      file_.append(fmt::format("again {} {}", number, finding.count));
      return number;
    }
    forEachCall(finding, locateModules);
    file_.append("finding " + toJson(finding));
  }
  heddleOnFinding(rowOf(finding.problem).severity == Severity::Error ? 1 : 0);
  return number;
}

void Log::withdraw(size_t number) { file_.append(fmt::format("withdraw {}", number)); }

void Log::countLaunch(const std::string& kernel, bool literal) {
  file_.append((literal ? "launch " : "optimised ") + kernel);
}

Result<ProcessLog> readLog(const ProcessResults& results) {
  ProcessLog log;
  for (const std::string& line : results.lines) {
    const size_t space = line.find(' ');
    const std::string word = line.substr(0, space);
    const std::string data = space == std::string::npos ? "" : line.substr(space + 1);
    size_t number = 0;
    uint64_t count = 0;
    if (word == "finding") {
      Result<Finding> finding = findingFromJson(data);
      HEDDLE_TRY(finding);
      log.findings.push_back(std::move(*finding));
    } else if (word == "again" && std::istringstream(data) >> number >> count && number < log.findings.size()) {
      log.findings[number].count += count;
    } else if (word == "withdraw" && std::istringstream(data) >> number && number < log.findings.size()) {
      --log.findings[number].count;
    } else if (word == "launch" || word == "optimised") {
      ++log.launches;
      log.kernels[data] = word == "launch";
    } else {
      return Error{fmt::format("the results of process {} are damaged", results.id)};
    }
  }
  std::erase_if(log.findings, [](const Finding& finding) { return finding.count == 0; });
  return log;
}

}  // namespace heddle::findings
