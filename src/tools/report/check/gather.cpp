#include "tools/report/check/gather.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tools/findings/log.h"
#include "tools/report/check/explainer.h"
#include "tools/report/text.h"

namespace heddle::report {

using namespace findings;

namespace {

constexpr size_t kKernelsNamed = 3;

/// The findings of one problem on the same lines.
struct Group {
  Finding example;
  std::optional<uint32_t> rank;
  std::set<std::string> lines;
  std::set<std::string> programs;
};

/// The places of the fault, without their columns.
std::set<std::string> faultLines(const Diagnostic& diagnostic) {
  std::set<std::string> lines;
  for (const Label& label : diagnostic.labels) {
    if (!label.isPrimary) continue;
    // A host label without a line ends with the address that tells it from others.
    const std::string address = label.text.substr(std::min(label.text.size(), label.text.rfind(", in ")));
    lines.insert(label.place.line != 0 ? fmt::format("{}:{}", label.place.file, label.place.line) : address);
  }
  return lines;
}

void absorb(Finding& kept, Finding other) {
  const uint64_t count = kept.count + other.count;
  if (kept.problem == Problem::Leak && kept.object && other.object) kept.object->bytes += other.object->bytes;
  // Of a line's stray accesses, the write does the most harm. Of its races, one with a read shows the most.
  const auto reads = [](const Finding& finding) {
    return std::ranges::count(finding.events, Action::Read, &Event::action);
  };
  if (kept.problem == Problem::OutOfBounds && reads(other) < reads(kept))
    kept = std::move(other);
  else if (kept.problem == Problem::Race && reads(other) > reads(kept))
    kept = std::move(other);
  kept.count = count;
}

/// Whether `effect` says nothing new beside `cause`. Which of them shows at all can depend on the order of threads.
bool followsFrom(const Group& effect, const Group& cause) {
  const Problem problem = effect.example.problem;
  const Kind kind = rowOf(cause.example.problem).kind;
  const bool isRace =
      (kind == Kind::DataRace || kind == Kind::StreamRace) && rowOf(cause.example.problem).severity == Severity::Error;
  const bool isEffect = isRace ? problem == Problem::UnwrittenRead || problem == Problem::SameValueRace
                               : cause.example.problem == Problem::OutOfBounds && problem == Problem::BadSubscript;
  return effect.rank == cause.rank && isEffect && std::ranges::includes(cause.lines, effect.lines);
}

/// Python frees its arrays when it collects them, which it need not do before it ends.
bool isLeftToCollector(const Finding& finding) {
  return finding.problem == Problem::Leak && finding.object && !finding.object->allocated.script.empty();
}

std::vector<Group> groupFindings(const std::vector<ProcessResults>& processes, std::vector<ProcessLog>& logs,
                                 const Filter& filter, const HostNames& names, Sources& sources) {
  std::vector<Group> groups;
  std::map<std::tuple<std::optional<uint32_t>, Problem, std::string, std::set<std::string>>, size_t> numbers;
  for (size_t process = 0; process < processes.size(); ++process) {
    const std::optional<uint32_t> rank = processes[process].rank;
    for (Finding& finding : logs[process].findings) {
      if (isLeftToCollector(finding)) continue;
      if (finding.problem == Problem::Leak && finding.object) finding.object->bytes *= finding.count;
      const Diagnostic draft = explain(finding, names, sources);
      std::set<std::string> lines = faultLines(draft);
      // One line may use several arrays, and a library's function may be suppressed where the program's own is not.
      const bool isOfArray = draft.kind != Kind::Leak && draft.kind != Kind::ApiError;
      const std::string subject =
          fmt::format("{} {} {} {}", draft.kernel, finding.failure.error,
                      isOfArray ? Explainer(finding, names, sources).objectName() : "", filter.shows(draft));
      const auto key = std::tuple(
          rank, finding.problem == Problem::OverwriteAfterFlag ? Problem::Race : finding.problem, subject, lines);
      const auto [entry, isNew] = numbers.try_emplace(key, groups.size());
      if (isNew) {
        groups.push_back({std::move(finding), rank, std::move(lines)});
      } else {
        absorb(groups[entry->second].example, std::move(finding));
      }
      groups[entry->second].programs.insert(processes[process].program);
    }
  }
  return groups;
}

void noteEnding(CheckReport& report, const ProcessResults& process, const ProcessLog& log, const HostNames& names) {
  for (const std::string& gap : log.gaps) {
    if (std::ranges::count(report.gaps, gap) == 0) report.gaps.push_back(gap);
  }
  if (!report.interruption.empty()) return;
  if (!log.runningKernel.empty())
    report.lastPlace = fmt::format("while kernel `{}` ran", shortName(demangle(log.runningKernel)));
  if (!log.crash) return;
  report.interruption = fmt::format("`{}` crashed", process.program);
  const std::vector<Caller> callers = names.callersOf(*log.crash, "");
  if (!callers.empty())
    report.lastPlace = callers[0].place.line != 0 ? "at " + placeText(callers[0].place) : "in " + callers[0].function;
}

void noteLimits(CheckReport& report, const std::set<std::string>& optimised) {
  if (!optimised.empty()) {
    std::string list;
    size_t named = 0;
    for (auto kernel = optimised.begin(); kernel != optimised.end() && named < kKernelsNamed; ++kernel, ++named) {
      list += fmt::format("{}`{}`", named == 0 ? "" : ", ", shortName(*kernel));
    }
    if (optimised.size() > named) list += fmt::format(" and {} more", optimised.size() - named);
    report.notes.push_back(
        fmt::format("{} came from another compiler, already optimised, so a faulty access may have been removed or "
                    "moved to another "
                    "line, and a thread's local arrays cannot be told apart",
                    list));
  }
  const auto lacksLine = [](const Label& label) { return label.isPrimary && label.place.line == 0; };
  const auto hasGap = [&](const Diagnostic& diagnostic) { return std::ranges::any_of(diagnostic.labels, lacksLine); };
  if (std::ranges::any_of(report.diagnostics, hasGap)) {
    report.notes.emplace_back(
        "some code has no line numbers; compile it with `heddle cc` or with `-g -lineinfo`, and do "
        "not strip it");
  }
}

}  // namespace

Result<CheckReport> gatherReport(const std::vector<ProcessResults>& processes, const Filter& filter,
                                 const std::string& symbolizer, Sources& sources) {
  CheckReport report{.processes = processes.size()};
  std::vector<ProcessLog> logs;
  HostNames names;
  std::set<std::string> kernels;
  std::set<std::string> optimised;
  std::set<std::string> programs;
  for (const ProcessResults& process : processes) {
    Result<ProcessLog> log = readLog(process);
    HEDDLE_TRY(log);
    for (Finding& finding : log->findings) {
      forEachCall(finding, [&](const HostCall& call) { names.request(call); });
      if (finding.launch) kernels.insert(demangle(finding.launch->kernel));
    }
    for (const auto& [kernel, literal] : log->kernels) {
      kernels.insert(demangle(kernel));
      if (!literal) optimised.insert(demangle(kernel));
    }
    if (log->crash) names.request(*log->crash);
    report.launches += log->launches;
    programs.insert(process.program);
    logs.push_back(std::move(*log));
  }
  names.resolve(symbolizer);
  report.kernels.assign(kernels.begin(), kernels.end());
  for (size_t process = 0; process < logs.size(); ++process)
    noteEnding(report, processes[process], logs[process], names);

  const std::vector<Group> groups = groupFindings(processes, logs, filter, names, sources);
  for (const Group& group : groups) {
    if (std::ranges::any_of(groups, [&](const Group& cause) { return followsFrom(group, cause); })) continue;
    Diagnostic diagnostic = explain(group.example, names, sources);
    if (!filter.shows(diagnostic)) {
      ++report.hidden;
      continue;
    }
    diagnostic.rank = group.rank;
    if (programs.size() > 1) diagnostic.programs.assign(group.programs.begin(), group.programs.end());
    const auto order = [](const Diagnostic& each) { return std::pair(each.rank, each.severity); };
    const auto position = std::ranges::upper_bound(report.diagnostics, order(diagnostic), {}, order);
    report.diagnostics.insert(position, std::move(diagnostic));
  }
  noteLimits(report, optimised);
  return report;
}

}  // namespace heddle::report
