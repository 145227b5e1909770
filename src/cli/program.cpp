#include "cli/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "cli/devices.h"
#include "cli/executable.h"
#include "cli/progress.h"
#include "cli/python.h"
#include "cli/search_paths.h"
#include "os/files.h"
#include "os/host_clock.h"
#include "os/this_process.h"
#include "support/installation.h"
#include "support/process.h"
#include "toolchain/cc/program_cache.h"
#include "toolchain/cc/tools.h"
#include "tools/findings/clock.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

bool isCompilerInput(const std::string& word) { return static_cast<bool>(compiler::languageOf(word, "")); }

bool isSource(const std::string& word) {
  const Result<compiler::Language> language = compiler::languageOf(word, "");
  return language && *language != compiler::Language::Linkable;
}

Result<ProgramRequest> sortWords(const Words& words) {
  ProgramRequest request;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const bool compiles = request.program.empty() || isSource(request.program);
    if (word.starts_with('-')) {
      const size_t count = compiles ? compiler::wordsOfOption(word) : 0;
      if (count == 0) return Error{"there is no option " + word + "; if it is for the program, put `--` before it"};
      if (at + count > words.size()) return Error{"the option " + word + " needs a value"};
      request.compilerArguments.push_back(word);
      if (count == 2) request.compilerArguments.push_back(words[++at]);
    } else if (request.program.empty()) {
      request.program = word;
    } else {
      (compiles && request.arguments.empty() && isCompilerInput(word) ? request.compilerArguments : request.arguments)
          .push_back(word);
    }
  }
  if (request.program.empty()) return Error{"name a program: a .cu file, a Python script or an executable"};
  return request;
}

/// On a GPU, NVIDIA's libraries come first where the user has named their folder. Python's are in wheels, which that
/// variable would hide.
void supplyLibraries(const DeviceTarget& target, const Program& program) {
  const std::string ours = toolkitFolder() / "lib64";
  const std::string theirs = os::variable("LD_LIBRARY_PATH");
  const std::string colon = theirs.empty() ? "" : ":";
  const std::string path = target.isCpu ? ours + "/cpu:" + ours + colon + theirs : theirs + colon + ours;
  if (target.isCpu || !startsPython(program.command.front())) os::setVariable("LD_LIBRARY_PATH", path);
  // OpenCL's loader then finds heddle's platform, and no other.
  os::setVariable("OCL_ICD_VENDORS", (toolkitFolder() / "opencl/"));
  os::unsetVariable("OCL_ICD_FILENAMES");
  os::setVariable("HEDDLE_HOME", homeFolder());
  os::setVariable("HEDDLE_DEVICE", target.isCpu ? "cpu" : "gpu");
}

void preload(const std::string& library) {
  const std::string others = os::variable("LD_PRELOAD");
  if (others.find(library) == std::string::npos)
    os::setVariable("LD_PRELOAD", others + (others.empty() ? "" : ":") + library);
}

/// Lets MPI take pointers to the CPU device's memory. A launcher's variables reveal a program that loads MPI later.
void supplyMpiLayer(const Program& program) {
  const bool isLaunched = !(os::variable("OMPI_COMM_WORLD_RANK") + os::variable("PMIX_RANK")).empty();
  if (isLaunched || linksOpenMpi(program.command.front())) preload("libheddle-mpi.so");
}

Result<std::chrono::duration<double>> timeoutOf(const std::string& text) {
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error == std::errc() && *end == '\0' && std::isfinite(seconds) && seconds > 0)
    return std::chrono::duration<double>(seconds);
  return Error{"--timeout takes a number of seconds above 0, such as --timeout 10, not '" + text + "'"};
}

Result<Program> compileProgram(const ProgramRequest& request, const DeviceTarget& target) {
  Words arguments = {request.program, "-O2", "--extended-lambda", "--expt-relaxed-constexpr"};
  compiler::append(arguments, request.compilerArguments);
  const auto namesArchitecture = [](const std::string& word) {
    return word.find("sm_") != std::string::npos || word.find("compute_") != std::string::npos ||
           word.starts_with("-arch");
  };
  if (std::ranges::none_of(request.compilerArguments, namesArchitecture)) {
    arguments.push_back("-arch=compute_" + std::to_string(target.architecture));
  }
  forgetForeignToolkit();
  Progress progress("compiling " + request.program);
  Result<compiler::BuiltProgram> built = compiler::buildProgram(arguments, progress.log());
  if (!built) return Error{"cannot compile " + request.program + ": " + built.error().message};
  return Program{{built->executable}, fs::path(request.program).replace_extension(), std::move(built->scratch)};
}

Result<Program> findExecutable(const ProgramRequest& request, const DeviceTarget& target) {
  std::error_code ignored;
  const bool isHere = fs::exists(request.program, ignored);
  const std::optional<fs::path> path = isHere ? fs::path(".") / request.program : findOnPath(request.program);
  if (!path) return Error{request.program + ": No such file or directory"};
  if (fs::is_directory(*path, ignored) || !os::canExecute(*path)) {
    return Error{request.program + " is neither a .cu file nor an executable"};
  }
  if (!request.compilerArguments.empty()) {
    return Error{request.compilerArguments[0] + " is an option of the compiler, but " + request.program +
                 " is compiled already"};
  }
  if (target.isCpu) HEDDLE_TRY(checkRunsOnCpu(*path));
  return Program{{*path}, request.program};
}

}  // namespace

Result<std::optional<ProgramRequest>> parseProgramRequest(CommandLine& commandLine, const Words& words,
                                                          const std::string* instead) {
  std::string timeout;
  commandLine.addValue("--timeout", "SECONDS", timeout,
                       "End the program after this long, and name the kernel that was running");
  commandLine.addDeviceOptions();
  const auto separator = std::ranges::find(words, "--");
  const Result<std::optional<Words>> rest = commandLine.parse(Words(words.begin(), separator));
  HEDDLE_TRY(rest);
  if (!*rest) return std::optional<ProgramRequest>();
  if (instead != nullptr && !instead->empty() && (*rest)->empty()) return std::optional(ProgramRequest());
  Result<ProgramRequest> request = sortWords(**rest);
  HEDDLE_TRY(request);
  if (!timeout.empty()) {
    HEDDLE_LET(limit, timeoutOf(timeout));
    request->timeout = limit;
  }
  if (separator != words.end()) request->arguments.insert(request->arguments.end(), separator + 1, words.end());
  return std::optional(std::move(*request));
}

Result<Program> prepareProgram(const ProgramRequest& request) {
  const Result<DeviceTarget> target = chooseTarget();
  HEDDLE_TRY(target);
  Result<Program> program = isPythonScript(request.program) ? findPythonFor(request)
                            : isSource(request.program)     ? compileProgram(request, *target)
                                                            : findExecutable(request, *target);
  HEDDLE_TRY(program);
  compiler::append(program->command, request.arguments);
  supplyLibraries(*target, *program);
  if (target->isCpu) supplyMpiLayer(*program);
  if (target->isCpu && os::variable(findings::kClockVariable) == "gpu") preload(os::kHostClockLibrary);
  supplyPythonPackage();
  return program;
}

Status prepareEnvironment() {
  HEDDLE_LET(target, chooseTarget());
  supplyLibraries(target, {.command = {""}});
  supplyPythonPackage();
  return {};
}

Result<os::SupervisedResult> runProgram(const Program& program, const ProgramRequest& request,
                                        const ScratchFolder* folder) {
  os::Supervision supervision = {.limit = request.timeout};
  if (folder == nullptr) supervision.name = program.name;
  if (folder != nullptr) supervision.folders.push_back(fs::absolute(folder->path()));
  if (program.scratch) supervision.folders.push_back(fs::absolute(program.scratch->path()));
  if (request.timeout) os::setVariable(findings::kTimeoutVariable, "1");
  HEDDLE_LET(run, os::supervise(program.command, supervision));
  if (!run.ranOutOfTime) return run;
  fmt::print(stderr, "heddle: the program ran past --timeout {}, and was ended\n", request.timeout->count());
  run.ending.status = kTimeoutStatus;
  return run;
}

Result<ProcessResult> runInForeground(const Command& command) {
  Result<Process> process = Process::start(command, Output::Inherited);
  HEDDLE_TRY(process);
  return process->waitInForeground();
}

}  // namespace heddle::cli
