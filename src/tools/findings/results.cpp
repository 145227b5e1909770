#include "tools/findings/results.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "os/files.h"
#include "os/this_process.h"
#include "support/files.h"

namespace heddle::findings {
namespace {

namespace fs = std::filesystem;

/// An empty file with this ending marks one that lacks lines. A full disk still has room for that.
constexpr const char* kLostEnding = ".lost";

std::optional<uint32_t> numberIn(std::string_view text) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// The first line is "ID RANK PROGRAM", with - for no rank.
ProcessResults parseResults(const std::string& text) {
  ProcessResults results;
  std::istringstream lines(text.substr(0, text.rfind('\n') + 1));
  std::string rank;
  lines >> results.id >> rank;
  lines.ignore();
  std::getline(lines, results.program);
  results.rank = numberIn(rank);
  for (std::string line; std::getline(lines, line);) results.lines.push_back(std::move(line));
  return results;
}

}  // namespace

bool isWatchedBy(std::string_view tool) {
  const char* watcher = std::getenv(kToolVariable);
  return watcher != nullptr && watcher == tool && std::getenv(kResultsVariable) != nullptr;
}

std::optional<uint32_t> rankFromEnvironment() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    if (const char* value = std::getenv(name)) return numberIn(value);
  }
  // Other programs set RANK too.
  const char* worker = std::getenv("RANK");
  if (worker != nullptr && std::getenv("TORCHELASTIC_RUN_ID") != nullptr) return numberIn(worker);
  // A batch script has a SLURM_PROCID too, but is no task of a step.
  const char* task = std::getenv("SLURM_PROCID");
  const char* batchTasks = std::getenv("SLURM_JOB_ID") != nullptr ? std::getenv("SLURM_STEP_ID") : task;
  return task != nullptr && batchTasks != nullptr ? numberIn(task) : std::nullopt;
}

Result<ResultsFile> ResultsFile::create(std::string_view tool) {
  const char* folder = std::getenv(kResultsVariable);
  if (folder == nullptr) return Error{fmt::format("{} is not set; use `heddle {}`", kResultsVariable, tool)};
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  fs::path path = fs::path(folder) / fmt::format("{:020}-{}.{}", now, os::processId(), tool);
  const std::optional<uint32_t> rank = rankFromEnvironment();
  std::string program = os::programName();
  std::ranges::replace(program, '\n', ' ');
  const std::string header = fmt::format("{} {} {}\n", os::processId(), rank ? std::to_string(*rank) : "-", program);
  if (!os::append(path, header, os::Appending::ToNewFile)) {
    return Error{fmt::format("cannot write the results of `heddle {}` to {}: {}", tool, folder, std::strerror(errno))};
  }
  return ResultsFile(std::move(path));
}

void ResultsFile::append(std::string line) const {
  static std::atomic_flag told;
  line += '\n';
  // The file is opened each time, because a program may close descriptors that it does not know.
  if (os::append(path_, line, os::Appending::ToExistingFile) || told.test_and_set()) return;
  fmt::print(stderr, "heddle: cannot write to {}: {}; the report will be incomplete\n", path_.string(),
             std::strerror(errno));
  os::append(path_.string() + kLostEnding, "", os::Appending::ToNewFile);
}

void ResultsFile::appendAtCrash(std::string_view lines) const {
  os::append(path_.native(), lines, os::Appending::ToExistingFile);
}

Result<std::vector<ProcessResults>> readResults(const fs::path& folder, std::string_view tool) {
  std::error_code error;
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == fmt::format(".{}", tool)) files.push_back(entry.path());
  }
  if (error) return Error{fmt::format("cannot read the results in {}: {}", folder.string(), error.message())};
  std::ranges::sort(files);
  std::vector<ProcessResults> processes;
  for (const fs::path& file : files) {
    const Result<std::string> text = readFile(file);
    HEDDLE_TRY(text);
    ProcessResults results = parseResults(*text);
    results.lacksLines = !text->ends_with('\n') || os::exists(file.string() + kLostEnding);
    const auto position = std::ranges::upper_bound(processes, results.rank, {}, &ProcessResults::rank);
    processes.insert(position, std::move(results));
  }
  return processes;
}

}  // namespace heddle::findings
