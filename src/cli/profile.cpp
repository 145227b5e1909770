#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "cli/reports.h"
#include "cli/tool.h"
#include "os/this_process.h"
#include "tools/report/profile/activities.h"
#include "tools/report/profile/baseline.h"
#include "tools/report/profile/formats.h"

namespace heddle::cli {
namespace {

struct ProfileOptions {
  std::string json;
  std::string html;
  std::string perfetto;
  std::string baseline;
  std::string tolerance;
  std::string results;
  bool exact = false;
  ShowProfile show;
};

struct Gate {
  report::KernelTotals baseline;
  double tolerance = 5;
};

CommandLine profileCommandLine(ProfileOptions& options) {
  CommandLine line("profile [options] PROGRAM [-- arguments]",
                   "Run a program on the CPU device, and tell what slows it on a GPU.",
                   "Counts each kernel's sectors, bank conflicts, divergence and arithmetic by source line, and\n"
                   "predicts its time on the GPU that --model names. The exit status is the program's own, or 1\n"
                   "if the program succeeds and --baseline fails.\n\n"
                   "Examples:\n"
                   "  heddle profile transpose.cu\n"
                   "  heddle profile --html report.html --model a100 ./a.out -- 4096\n"
                   "  heddle profile --json baseline.json ./tests\n"
                   "  heddle profile --baseline baseline.json --tolerance 2 ./tests");
  line.addValue("--json", "FILE", options.json, "Write the profile as JSON; - is stdout");
  line.addValue("--html", "FILE", options.html, "Write it as a web page that works offline");
  line.addValue("--perfetto", "FILE", options.perfetto, "Write its timeline as a trace for Perfetto");
  line.addValue("--baseline", "FILE", options.baseline,
                "Fail if a kernel's counters are worse than in this JSON profile");
  line.addValue("--tolerance", "PERCENT", options.tolerance, "How much worse they may be; default 5");
  line.addFlag("--exact", options.exact, "Count every block, however long that takes");
  line.addValue("--results", "FOLDER", options.results, "Run nothing, and report on a HEDDLE_RESULTS folder");
  return line;
}

/// The baseline is read before the run, which may write over it.
Result<std::optional<Gate>> gateOf(const ProfileOptions& options) {
  if (options.baseline.empty()) {
    if (!options.tolerance.empty()) return Error{"--tolerance needs --baseline FILE"};
    return std::optional<Gate>();
  }
  Gate gate;
  if (!options.tolerance.empty()) {
    const char* last = options.tolerance.data() + options.tolerance.size() - (options.tolerance.ends_with('%') ? 1 : 0);
    const auto [end, error] = std::from_chars(options.tolerance.data(), last, gate.tolerance);
    if (error != std::errc() || end != last || !std::isfinite(gate.tolerance) || gate.tolerance < 0) {
      return Error{"--tolerance takes a percentage of 0 or more, such as --tolerance 5, not '" + options.tolerance +
                   "'"};
    }
  }
  Result<report::KernelTotals> baseline = report::readBaseline(options.baseline);
  HEDDLE_TRY(baseline);
  gate.baseline = std::move(*baseline);
  return std::optional(std::move(gate));
}

/// Tells the profile in every form that was asked for, and gives the exit status.
ExitStatus tellProfile(const ProfileOptions& options, const std::optional<Gate>& gate, const std::string& program,
                       const std::filesystem::path& folder, const std::vector<findings::ProcessResults>& processes,
                       const ProcessResult& ending) {
  const Result<findings::Profile> profile = findings::readProfile(processes);
  HEDDLE_TRY(profile);
  report::Sources sources(folder / findings::kSourcesFolder);
  report::ProfileSummary summary =
      report::summarize(*profile, program.empty() && !processes.empty() ? processes[0].program : program);
  if (ending.signal != 0) {
    summary.notes.push_back(fmt::format("The program was ended by signal {} ({}), so its last launches may be missing.",
                                        ending.signal, ending.signalName()));
  }
  HEDDLE_TRY(options.show(*profile, summary, sources));
  if (!options.json.empty()) HEDDLE_TRY(writeReport(options.json, profileJson(*profile, summary)));
  if (!options.html.empty()) HEDDLE_TRY(writeReport(options.html, profileHtml(*profile, summary, sources)));
  if (!options.perfetto.empty()) HEDDLE_TRY(writeReport(options.perfetto, perfettoJson(*profile, summary)));
  if (!gate) return ending.status;
  const report::Comparison comparison = compareWithBaseline(gate->baseline, *profile, summary, gate->tolerance);
  std::fputs(comparison.text.c_str(), stderr);
  return ending.status == 0 && !comparison.passes ? 1 : ending.status;
}

}  // namespace

ExitStatus profileCommand(const Words& words) {
  return profileAndShow(words, [](const findings::Profile& profile, const auto& summary, report::Sources& sources) {
    std::fputs(profileText(profile, summary, sources, {wantsColour()}).c_str(), stderr);
    return Status();
  });
}

ExitStatus profileAndShow(const Words& words, const ShowProfile& show) {
  ProfileOptions options = {.show = show};
  CommandLine commandLine = profileCommandLine(options);
  const Result<std::optional<ProgramRequest>> request = parseProgramRequest(commandLine, words, &options.results);
  HEDDLE_TRY(request);
  if (!*request) return 0;
  const Result<std::optional<Gate>> gate = gateOf(options);
  HEDDLE_TRY(gate);
  HEDDLE_TRY(checkReportPaths({options.json, options.html, options.perfetto}, **request));
  if (!options.results.empty()) {
    const Result<std::vector<findings::ProcessResults>> processes = findings::readResults(options.results, "profile");
    HEDDLE_TRY(processes);
    return tellProfile(options, *gate, (*request)->program, options.results, *processes, {});
  }
  // A sample could miss the one block that has got worse.
  if (options.exact || *gate) os::setVariable(findings::kExactVariable, "1");
  const Result<WatchedRun> run = runUnderTool("profile", **request);
  HEDDLE_TRY(run);
  return tellProfile(options, *gate, (*request)->program, run->folder.path(), run->processes, run->ending);
}

}  // namespace heddle::cli
