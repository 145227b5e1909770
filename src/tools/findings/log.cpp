// A line is a word and its data:
//   finding JSON        the first of a problem at its places
//   again NUMBER COUNT  more of an earlier finding, counted from 0
//   withdraw NUMBER     one less of it
//   launch KERNEL       a launch was checked
//   optimised KERNEL    a launch was checked, of a kernel that has no literal image
//   open LAUNCH         the number of that launch
//   early LAUNCH JSON   a finding in it, which counts only if it never ends
//   end LAUNCH
//   gap SENTENCE        something was not checked
//   fault               host code faulted, and its stack follows
//   frame ADDRESS FILE
//   exit
#include "tools/findings/log.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include <array>
#include <climits>
#include "os/faults.h"
#include "os/library.h"
#include "os/this_process.h"
#include "tools/findings/finding_json.h"

/// `heddle debug` has a breakpoint here.
extern "C" [[gnu::noinline, gnu::visibility("default")]] void heddleOnFinding(int isError) {
  asm volatile("" : : "r"(isError) : "memory");
}

namespace heddle::findings {
namespace {

std::pair<std::string, std::string> splitAtSpace(const std::string& line) {
  const size_t space = line.find(' ');
  return {line.substr(0, space), space == std::string::npos ? "" : line.substr(space + 1)};
}

/// Findings with one key are sure to be merged by the report, which also merges others once it knows their lines.
std::string keyOf(Finding& finding) {
  std::string key = fmt::format("{} {}", rowOf(finding.problem).name, finding.failure.error);
  const auto addPlace = [&](const SourcePlace& at) { key += fmt::format(" {}:{}:{}", at.file, at.line, at.column); };
  if (finding.launch) key += finding.launch->kernel;
  // The report adds up the sizes of leaks.
  if (finding.problem == Problem::Leak && finding.object) key += std::to_string(finding.object->bytes);
  if (finding.object) key += finding.object->name;
  for (const Event& event : finding.events) {
    addPlace(event.place);
    key += event.function;
    if (event.launch) addPlace(event.launch->inParent);
  }
  forEachCall(finding, [&](const HostCall& call) {
    for (const HostFrame& frame : call.stack) key += fmt::format(" {:x}", frame.address);
    std::ranges::for_each(call.script, addPlace);
  });
  return key;
}

}  // namespace

Log::Log(ResultsFile file) : file_(std::move(file)), executable_(os::executablePath()) {
  // The first walk loads a library.
  std::array<void*, 1> room = {};
  os::walkStack(room);
}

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

uint64_t Log::startLaunch(const std::string& kernel, bool literal) {
  const uint64_t number = launches_++;
  file_.append(fmt::format("{} {}\nopen {}", literal ? "launch" : "optimised", kernel, number));
  return number;
}

void Log::addEarly(uint64_t launch, Finding finding) {
  const std::lock_guard lock(mutex_);
  if (numbers_.contains(keyOf(finding))) return;
  forEachCall(finding, locateModules);
  file_.append(fmt::format("early {} {}", launch, toJson(finding)));
}

void Log::endLaunch(uint64_t launch) { file_.append(fmt::format("end {}", launch)); }

void Log::giveUp(const std::string& sentence) {
  const std::lock_guard lock(mutex_);
  if (gaps_.insert(sentence).second) file_.append("gap " + sentence);
}

void Log::noteFault(const os::Fault& fault) {
  // Some language runtimes fault all the time, and go on.
  constexpr uint32_t kMostFaultsPlaced = 8;
  if (++faults_ > kMostFaultsPlaced) return;
  std::array<void*, 64> room = {};
  const std::span<void*> stack = os::walkStack(room);
  file_.appendAtCrash("fault\n");
  for (auto next = std::ranges::find(stack, fault.instruction()); next != stack.end(); ++next) {
    const std::optional<os::LoadedFile> file = os::fileHolding(*next);
    if (!file) continue;
    const uintptr_t address = reinterpret_cast<uintptr_t>(*next) - file->bias - (*next != fault.instruction() ? 1 : 0);
    std::array<char, PATH_MAX> line = {};
    const auto written = fmt::format_to_n(line.data(), line.size(), "frame {} {}\n", address,
                                          file->isExecutable ? executable_.c_str() : file->name);
    if (written.size <= line.size()) file_.appendAtCrash({line.data(), written.size});
  }
}

void Log::noteExit() { file_.append("exit"); }

Result<ProcessLog> readLog(const ProcessResults& results) {
  struct OpenLaunch {
    std::string kernel;
    std::vector<std::string> findings;
  };
  ProcessLog log;
  std::map<uint64_t, OpenLaunch> open;
  std::string kernel;
  const auto addFinding = [&](const std::string& json) -> Status {
    HEDDLE_LET(finding, findingFromJson(json));
    log.findings.push_back(std::move(finding));
    return {};
  };
  for (const std::string& line : results.lines) {
    const auto [word, data] = splitAtSpace(line);
    size_t number = 0;
    uint64_t count = 0;
    if (word == "finding") {
      const Status added = addFinding(data);
      // After a line that was cut short, the numbers of findings mean nothing.
      if (!added && results.lacksLines) break;
      HEDDLE_TRY(added);
    } else if (word == "again" && std::istringstream(data) >> number >> count && number < log.findings.size()) {
      log.findings[number].count += count;
    } else if (word == "withdraw" && std::istringstream(data) >> number && number < log.findings.size()) {
      --log.findings[number].count;
    } else if (word == "launch" || word == "optimised") {
      ++log.launches;
      log.kernels[kernel = data] = word == "launch";
    } else if (word == "open" && std::istringstream(data) >> number) {
      open[number].kernel = kernel;
    } else if (word == "early" && std::istringstream(data) >> number) {
      open[number].findings.push_back(splitAtSpace(data).second);
    } else if (word == "end" && std::istringstream(data) >> number) {
      open.erase(number);
    } else if (word == "gap") {
      log.gaps.push_back(data);
    } else if (word == "fault" || word == "exit") {
      log.crash = word == "fault" ? std::optional(HostCall()) : std::nullopt;
    } else if (word == "frame" && std::istringstream(data) >> count) {
      if (log.crash) log.crash->stack.push_back({count, splitAtSpace(data).second});
    } else if (results.lacksLines) {
      break;
    } else {
      return Error{fmt::format("the results of process {} are damaged", results.id)};
    }
  }
  for (const auto& [number, launch] : open) {
    if (log.runningKernel.empty()) log.runningKernel = launch.kernel;
    for (const std::string& json : launch.findings) {
      if (const Status added = addFinding(json); !results.lacksLines) HEDDLE_TRY(added);
    }
  }
  if (results.lacksLines)
    log.gaps.emplace_back("some findings could not be written to the results folder; is its disk full?");
  std::erase_if(log.findings, [](const Finding& finding) { return finding.count == 0; });
  return log;
}

}  // namespace heddle::findings
