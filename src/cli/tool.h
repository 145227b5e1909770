// Running a program under a tool that watches it: `heddle check`, `heddle profile` and their kin.
#pragma once

#include "cli/program.h"
#include "tools/findings/results.h"

namespace heddle::cli {

/// Tools work on the CPU device. Chooses it, unless --device gpu was given, which is an error.
Status chooseCpuFor(std::string_view tool);

struct WatchedRun {
  ProcessResult ending;
  /// One for each process, the program or a descendant, that used the device.
  std::vector<findings::ProcessResults> processes;
  /// Keeps the executable in being, for its debug information.
  Program program;
  /// The results folder.
  ScratchFolder folder;
  bool ranOutOfTime = false;
};

/// Prepares the program, and runs it to its end with `tool` as HEDDLE_TOOL and a new results folder.
Result<WatchedRun> runUnderTool(std::string_view tool, const ProgramRequest& request);

/// Fails if a report could not be written, so that a long run is not wasted, or if it would replace a source file, the
/// program, one of `otherInputs` or another report. An empty path is no report.
Status checkReportPaths(const Words& paths, const ProgramRequest& request, const Words& otherInputs = {});

/// Writes a report. "-" is stdout. When this command is one rank of a job, x.json becomes x.rank3.json.
Status writeReport(const std::string& path, const Result<std::string>& text);

/// Whether stderr is a terminal that wants colour. NO_COLOR and CLICOLOR_FORCE are obeyed.
bool wantsColour();

}  // namespace heddle::cli
