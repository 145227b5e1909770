#include "cli/python.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "cli/devices.h"
#include "os/files.h"
#include "os/this_process.h"
#include "support/installation.h"
#include "support/process.h"
#include "toolchain/cc/tools.h"

namespace heddle::cli {
namespace {

Result<std::filesystem::path> findInterpreter() {
  if (const std::string named = os::variable("HEDDLE_PYTHON"); !named.empty()) {
    if (named.find('/') != std::string::npos && os::canExecute(named)) return std::filesystem::path(named);
    if (const auto found = findOnPath(named)) return *found;
    return Error{"HEDDLE_PYTHON is '" + named + "', which is no program"};
  }
  const std::filesystem::path beside = homeFolder() / "bin/python3";
  const bool isInEnvironment = os::exists(homeFolder() / "pyvenv.cfg");
  if (isInEnvironment && os::variable("VIRTUAL_ENV").empty() && os::canExecute(beside)) return beside;
  if (const auto found = findOnPath("python3")) return *found;
  return Error{"there is no python3 on PATH; install it, or name an interpreter in HEDDLE_PYTHON"};
}

}  // namespace

bool isPythonScript(const std::string& word) { return word.ends_with(".py"); }

bool startsPython(const std::filesystem::path& executable) {
  std::string start(256, '\0');
  std::ifstream(executable, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  const bool isScript = start.starts_with("#!") && start.find("python") < start.find('\n');
  return isScript || executable.filename().string().starts_with("python");
}

Result<Program> findPythonFor(const ProgramRequest& request) {
  if (!os::canRead(request.program)) return Error{request.program + ": " + std::strerror(errno)};
  if (!request.compilerArguments.empty()) {
    return Error{request.compilerArguments[0] + " is an option of the compiler, but " + request.program +
                 " is a Python script"};
  }
  const Result<std::filesystem::path> interpreter = findInterpreter();
  HEDDLE_TRY(interpreter);
  // Python finds its virtual environment by argv[0].
  return Program{{*interpreter, request.program}, *interpreter};
}

void supplyPythonPackage() {
  const std::string theirs = os::variable("PYTHONPATH");
  const std::string ours = toolkitFolder() / "python/heddle/startup";
  os::setVariable("PYTHONPATH", (theirs.empty() ? ours : ours + ":" + theirs));
}

}  // namespace heddle::cli
