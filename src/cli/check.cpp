#include <fmt/core.h>

#include <charconv>
#include <cstdlib>
#include <cstring>

#include "cli/reports.h"
#include "cli/tool.h"
#include "os/this_process.h"
#include "support/installation.h"
#include "toolchain/cc/tools.h"
#include "tools/report/check/formats.h"
#include "tools/report/check/gather.h"

namespace heddle::cli {
namespace {

struct CheckOptions {
  std::string json;
  std::string sarif;
  std::string html;
  std::string shuffle;
  std::string results;
  Words only;
  Words skip;
  Words suppressions;
  bool showsLibraries = false;
  ShowCheck show;
};

CommandLine checkCommandLine(CheckOptions& options) {
  CommandLine line("check [options] PROGRAM [-- arguments]", "Run a program on the CPU device, and find its bugs.",
                   "Finds faulty memory accesses, races, barrier and warp errors, ignored API errors, leaks and\n"
                   "deadlocks, in the program and in every process that it starts. The exit status is 1 if there\n"
                   "is an error, 2 if the checker had to give up, and otherwise the program's own.\n\n"
                   "Examples:\n"
                   "  heddle check vector_add.cu\n"
                   "  heddle check --skip leak --html report.html ./a.out -- 1024\n"
                   "  heddle check --shuffle 7 histogram.cu\n"
                   "  heddle check --sarif heddle.sarif ctest -- --output-on-failure");
  line.addValue("--json", "FILE", options.json, "Write the findings as JSON; - is stdout");
  line.addValue("--sarif", "FILE", options.sarif, "Write them as SARIF, for GitHub code scanning");
  line.addValue("--html", "FILE", options.html, "Write them as a web page");
  line.addRepeatable("--only", "LIST", options.only, "Show only these kinds, or these kernels, between commas");
  line.addRepeatable("--skip", "LIST", options.skip, "Hide these kinds or kernels; `warnings` stands for all warnings");
  line.addRepeatable("--suppressions", "FILE", options.suppressions, "Hide the findings that this file lists");
  line.addFlag("--show-libraries", options.showsLibraries, "Do not hide what CUB and Thrust do on purpose");
  line.addValue("--shuffle", "SEED", options.shuffle, "Run blocks and warps in an order drawn from the seed");
  line.addValue("--results", "FOLDER", options.results, "Run nothing, and report on a HEDDLE_RESULTS folder");
  return line;
}

Result<report::Filter> makeFilter(const CheckOptions& options) {
  report::Filter filter;
  for (const std::string& list : options.only) HEDDLE_TRY(filter.addOnly(list));
  for (const std::string& list : options.skip) HEDDLE_TRY(filter.addSkip(list));
  for (const std::string& file : options.suppressions) HEDDLE_TRY(filter.addSuppressions(file));
  if (!options.showsLibraries) HEDDLE_TRY(filter.addSuppressions(toolkitFolder() / "libraries.supp"));
  return filter;
}

Status passSeed(const std::string& seed) {
  if (seed.empty()) return {};
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(seed.data(), seed.data() + seed.size(), number);
  if (error != std::errc() || end != seed.data() + seed.size()) {
    return Error{"--shuffle takes a whole number as its seed, such as --shuffle 7, not '" + seed + "'"};
  }
  os::setVariable(findings::kShuffleVariable, seed);
  return {};
}

/// Tells the findings in every form that was asked for, and gives the exit status.
ExitStatus tellFindings(const CheckOptions& options, const report::Filter& filter, const std::string& program,
                        const std::filesystem::path& folder, const ProcessResult& ending) {
  const Result<std::vector<findings::ProcessResults>> processes = findings::readResults(folder, "check");
  HEDDLE_TRY(processes);
  report::Sources sources(folder / findings::kSourcesFolder);
  Result<report::CheckReport> found =
      report::gatherReport(*processes, filter, compiler::llvmFile("bin/llvm-symbolizer"), sources);
  HEDDLE_TRY(found);
  found->program = program;
  if (options.results.empty()) found->exitStatus = ending.status;
  found->signal = ending.signal;
  if (ending.signal != 0)
    found->interruption = fmt::format("the program was ended by signal {} ({})", ending.signal, ending.signalName());
  if (!options.shuffle.empty())
    found->notes.push_back("blocks and warps ran in the order of `--shuffle " + options.shuffle + "`");

  HEDDLE_TRY(options.show(*found, sources, ending));
  if (!options.json.empty()) HEDDLE_TRY(writeReport(options.json, checkJson(*found)));
  if (!options.sarif.empty()) HEDDLE_TRY(writeReport(options.sarif, checkSarif(*found, sources)));
  if (!options.html.empty()) HEDDLE_TRY(writeReport(options.html, checkHtml(*found, sources)));
  HEDDLE_TRY(filter.checkKernels(found->kernels));
  return found->countOf(findings::Severity::Error) != 0 ? 1 : !found->gaps.empty() ? 2 : ending.status;
}

}  // namespace

ExitStatus checkCommand(const Words& words) {
  return checkAndShow(words, [](const report::CheckReport& found, report::Sources& sources, const ProcessResult&) {
    std::fputs(checkText(found, sources, wantsColour() ? report::Colour::On : report::Colour::Off).c_str(), stderr);
    return Status();
  });
}

ExitStatus checkAndShow(const Words& words, const ShowCheck& show) {
  CheckOptions options = {.show = show};
  CommandLine commandLine = checkCommandLine(options);
  const Result<std::optional<ProgramRequest>> request = parseProgramRequest(commandLine, words, &options.results);
  HEDDLE_TRY(request);
  if (!*request) return 0;
  const Result<report::Filter> filter = makeFilter(options);
  HEDDLE_TRY(filter);
  HEDDLE_TRY(passSeed(options.shuffle));
  HEDDLE_TRY(checkReportPaths({options.json, options.sarif, options.html}, **request, options.suppressions));
  if (!options.results.empty()) return tellFindings(options, *filter, (*request)->program, options.results, {});
  const Result<WatchedRun> run = runUnderTool("check", **request);
  HEDDLE_TRY(run);
  const ExitStatus status = tellFindings(options, *filter, (*request)->program, run->folder.path(), run->ending);
  return run->ranOutOfTime ? kTimeoutStatus : status;
}

}  // namespace heddle::cli
