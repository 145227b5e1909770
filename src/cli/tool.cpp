#include "cli/tool.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <set>

#include "cli/devices.h"
#include "cli/python.h"
#include "os/files.h"
#include "os/this_process.h"
#include "toolchain/cc/options.h"

namespace heddle::cli {
namespace {

std::filesystem::path pathForThisRank(const std::filesystem::path& path) {
  const std::optional<uint32_t> rank = findings::rankFromEnvironment();
  if (!rank || path.string().starts_with("/dev/")) return path;
  return std::filesystem::path(path).replace_extension(fmt::format(".rank{}{}", *rank, path.extension().string()));
}

Status checkWritable(const std::string& path) {
  const std::filesystem::path file = std::filesystem::absolute(pathForThisRank(path));
  std::error_code ignored;
  if (std::filesystem::is_directory(file, ignored)) return Error{"cannot write " + path + ": it is a folder"};
  if (os::canWrite(std::filesystem::exists(file, ignored) ? file : file.parent_path())) return {};
  return Error{fmt::format("cannot write {}: {}", path, std::strerror(errno))};
}

bool isSourceText(const std::filesystem::path& file) {
  const std::filesystem::path extension = file.extension();
  const bool isOther = extension == ".h" || extension == ".hpp" || extension == ".cuh" || extension == ".cl";
  return isOther || isPythonScript(file) || compiler::languageOf(file, "");
}

}  // namespace

Status chooseCpuFor(std::string_view tool) {
  if (os::variable("HEDDLE_DEVICE") == "gpu") {
    return Error{
        fmt::format("`heddle {}` works on the CPU device; leave out --device gpu and HEDDLE_DEVICE=gpu", tool)};
  }
  os::setVariable("HEDDLE_DEVICE", "cpu");
  return {};
}

Result<WatchedRun> runUnderTool(std::string_view tool, const ProgramRequest& request) {
  HEDDLE_TRY(chooseCpuFor(tool));
  Result<Program> program = prepareProgram(request);
  HEDDLE_TRY(program);
  Result<ScratchFolder> folder = ScratchFolder::create();
  HEDDLE_TRY(folder);
  os::setVariable(findings::kToolVariable, std::string(tool));
  os::setVariable(findings::kResultsVariable, std::filesystem::absolute(folder->path()));
  HEDDLE_LET(run, runProgram(*program, request, &*folder));
  Result<std::vector<findings::ProcessResults>> processes = findings::readResults(folder->path(), tool);
  HEDDLE_TRY(processes);
  return WatchedRun{std::move(run.ending), std::move(*processes), std::move(*program), std::move(*folder),
                    run.ranOutOfTime};
}

Status checkReportPaths(const Words& paths, const ProgramRequest& request, const Words& otherInputs) {
  Words inputs = otherInputs;
  inputs.push_back(request.program);
  inputs.insert(inputs.end(), request.compilerArguments.begin(), request.compilerArguments.end());
  std::set<std::filesystem::path> files;
  for (const std::string& path : paths) {
    if (path.empty() || path == "-") continue;
    HEDDLE_TRY(checkWritable(path));
    std::error_code ignored;
    const std::filesystem::path file =
        std::filesystem::weakly_canonical(std::filesystem::absolute(pathForThisRank(path)), ignored);
    const bool exists = std::filesystem::is_regular_file(file, ignored);
    const auto isIt = [&](const std::string& input) { return std::filesystem::equivalent(file, input, ignored); };
    if (exists && (isSourceText(file) || std::ranges::any_of(inputs, isIt))) {
      return Error{"a report would overwrite " + path + "; give it a name of its own, such as report.json"};
    }
    if ((exists || !os::exists(file)) && !files.insert(file).second)
      return Error{"two reports would be written to " + path};
  }
  return {};
}

Status writeReport(const std::string& path, const Result<std::string>& text) {
  HEDDLE_TRY(text);
  if (path != "-") return writeFile(pathForThisRank(path), *text);
  if (std::fwrite(text->data(), 1, text->size(), stdout) == text->size() && std::fflush(stdout) == 0) return {};
  return Error{fmt::format("cannot write the report to stdout: {}", std::strerror(errno))};
}

bool wantsColour() {
  if (!os::variable("NO_COLOR").empty()) return false;
  const std::string forced = os::variable("CLICOLOR_FORCE");
  return (!forced.empty() && forced != "0") || (os::isTerminal(stderr) && os::variable("TERM") != "dumb");
}

}  // namespace heddle::cli
