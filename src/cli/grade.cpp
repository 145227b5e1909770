// `heddle grade`. The work is done by python/heddle/grade, whose processes and files this keeps from staying behind.
#include <fmt/core.h>

#include <map>

#include "cli/python.h"
#include "os/supervision.h"
#include "os/this_process.h"
#include "support/installation.h"
#include "toolchain/cc/tools.h"

namespace heddle::cli {

ExitStatus gradeCommand(const Words& words) {
  CommandLine commandLine(
      "grade [options] PROBLEM SUBMISSION", "Give marks for results, a clean check and predicted time.",
      "PROBLEM is a problem's folder, or the name of one that comes with heddle. SUBMISSION is a .cu\n"
      "file, or a folder of such files or of a folder for each student. The exit status is 0\n"
      "whatever the marks. It is no sandbox: a submission can do all that you can.\n\n"
      "Examples:\n"
      "  heddle grade --list\n"
      "  heddle grade vector_add mine.cu\n"
      "  heddle grade --csv marks.csv --jobs 8 problems/scan submissions/\n"
      "  heddle grade --gradescope /autograder/results/results.json scan scan.cu");
  std::map<std::string, std::string> values;
  bool lists = false;
  commandLine.addValue("--json", "FILE", values["--json"], "Write the marks as JSON; - is stdout");
  commandLine.addValue("--csv", "FILE", values["--csv"], "Write them as a table, with a row for each submission");
  commandLine.addValue("--gradescope", "FILE", values["--gradescope"],
                       "Write Gradescope's results.json for one submission");
  commandLine.addValue("--jobs", "N", values["--jobs"], "Grade this many at once; the default is one for each core");
  commandLine.addFlag("--list", lists, "List the problems that come with heddle");
  HEDDLE_LET(rest, commandLine.parse(words));
  if (!rest) return 0;
  if (rest->size() != (lists ? 0 : 2))
    return Error{"name a problem and a submission, as in `heddle grade vector_add mine.cu`"};

  HEDDLE_LET(program, findPythonFor({.program = toolkitFolder() / "python/heddle/grade/launch.py"}));
  program.command.insert(program.command.begin() + 1, {"-I", "-B"});
  for (const auto& [option, value] : values) {
    if (!value.empty()) program.command.push_back(fmt::format("{}={}", option, value));
  }
  program.command.emplace_back("--");
  compiler::append(program.command, *rest);
  HEDDLE_LET(scratch, ScratchFolder::create());
  os::setVariable("TMPDIR", std::filesystem::absolute(scratch.path()));
  HEDDLE_LET(run, os::supervise(program.command, {.leavesNothing = true, .folders = {scratch.path()}}));
  return run.ending.status;
}

}  // namespace heddle::cli
