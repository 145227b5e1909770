#include "cli/tool.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "cli/devices.h"
#include "os/files.h"
#include "os/this_process.h"

namespace heddle::cli {
namespace {

std::filesystem::path pathForThisRank(const std::filesystem::path& path) {
  const std::optional<uint32_t> rank = findings::rankFromEnvironment();
  if (!rank || path.string().starts_with("/dev/")) return path;
  return std::filesystem::path(path).replace_extension(fmt::format(".rank{}{}", *rank, path.extension().string()));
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
  Result<ProcessResult> ending = runInForeground(program->command);
  HEDDLE_TRY(ending);
  Result<std::vector<findings::ProcessResults>> processes = findings::readResults(folder->path(), tool);
  HEDDLE_TRY(processes);
  return WatchedRun{std::move(*ending), std::move(*processes), std::move(*program), std::move(*folder)};
}

Status checkWritable(const std::string& path) {
  if (path.empty() || path == "-") return {};
  const std::filesystem::path file = std::filesystem::absolute(pathForThisRank(path));
  std::error_code ignored;
  if (std::filesystem::is_directory(file, ignored)) return Error{"cannot write " + path + ": it is a folder"};
  if (os::canWrite(std::filesystem::exists(file, ignored) ? file : file.parent_path())) return {};
  return Error{fmt::format("cannot write {}: {}", path, std::strerror(errno))};
}

Status writeReport(const std::string& path, std::string_view text) {
  if (path != "-") return writeFile(pathForThisRank(path), text);
  fmt::print("{}", text);
  return {};
}

bool wantsColour() {
  if (!os::variable("NO_COLOR").empty()) return false;
  const std::string forced = os::variable("CLICOLOR_FORCE");
  return (!forced.empty() && forced != "0") || (os::isTerminal(stderr) && os::variable("TERM") != "dumb");
}

}  // namespace heddle::cli
