#include <fmt/core.h>

#include <cstdlib>

#include "cli/tool.h"
#include "os/this_process.h"
#include "tools/report/trace/render.h"

namespace heddle::cli {
namespace {

struct TraceOptions {
  std::string kernel;
  std::string block;
  std::string json;
  std::string html;
  std::string results;
};

Status showTrace(const TraceOptions& options, const std::filesystem::path& folder) {
  const Result<std::vector<findings::ProcessResults>> processes = findings::readResults(folder, "trace");
  HEDDLE_TRY(processes);
  report::Sources sources(folder / findings::kSourcesFolder);
  std::vector<report::trace::LaunchView> launches;
  for (const findings::ProcessResults& process : *processes) {
    for (const std::string& line : process.lines) {
      const Result<findings::TracedLaunch> launch = findings::tracedLaunchFromJson(line);
      HEDDLE_TRY(launch);
      report::trace::LaunchView view = report::trace::viewOf(*launch, sources);
      if (view.kernel.find(options.kernel) != std::string::npos) launches.push_back(std::move(view));
    }
  }
  if (launches.empty()) {
    fmt::print(stderr, "heddle: no kernel {}was launched\n",
               options.kernel.empty() ? "" : "with '" + options.kernel + "' in its name ");
  }
  std::fputs(toText(launches, wantsColour()).c_str(), stderr);
  if (!options.json.empty()) HEDDLE_TRY(writeReport(options.json, toJson(launches)));
  if (!options.html.empty()) HEDDLE_TRY(writeReport(options.html, toHtml(launches)));
  return {};
}

}  // namespace

ExitStatus traceCommand(const Words& words) {
  TraceOptions options;
  CommandLine commandLine(
      "trace [options] PROGRAM [-- arguments]", "Show a small launch thread by thread.",
      fmt::format("For each launch of up to {} threads, lists every thread's block and index, what it read\n"
                  "and wrote, and whether a guard sent it home. Elements that several threads wrote, that\n"
                  "none wrote, or that lie outside their array are marked. A kernel with barriers is shown\n"
                  "round by round, with its shared memory.\n\n"
                  "Examples:\n"
                  "  heddle trace double.cu\n"
                  "  heddle trace --kernel transpose --html threads.html kernels.py",
                  findings::kMostTracedThreads));
  commandLine.addValue("--kernel", "NAME", options.kernel, "Show only the kernels that have this in their name");
  commandLine.addValue("--block", "X[,Y[,Z]]", options.block, "Show only this block, of a launch of any size");
  commandLine.addValue("--json", "FILE", options.json, "Write the trace as JSON; - is stdout");
  commandLine.addValue("--html", "FILE", options.html, "Write it as a web page, with a picture of each launch");
  commandLine.addValue("--results", "FOLDER", options.results, "Run nothing, and report on a HEDDLE_RESULTS folder");
  const Result<std::optional<ProgramRequest>> request = parseProgramRequest(commandLine, words, &options.results);
  HEDDLE_TRY(request);
  if (!*request) return 0;
  HEDDLE_TRY(checkReportPaths({options.json, options.html}, **request));
  if (!options.block.empty()) HEDDLE_TRY(findings::parseBlockIndex(options.block));
  if (!options.results.empty()) {
    if (!options.block.empty())
      return Error{fmt::format("--block chooses what a run records; set {} for the run that fills the folder",
                               findings::kTracedBlockVariable)};
    HEDDLE_TRY(showTrace(options, options.results));
    return 0;
  }
  os::setVariable(findings::kTracedKernelVariable, options.kernel);
  os::setVariable(findings::kTracedBlockVariable, options.block);
  const Result<WatchedRun> run = runUnderTool("trace", **request);
  HEDDLE_TRY(run);
  HEDDLE_TRY(showTrace(options, run->folder.path()));
  return run->ending.status;
}

}  // namespace heddle::cli
