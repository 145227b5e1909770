#include "cli/python.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "cli/devices.h"
#include "support/installation.h"
#include "toolchain/cc/tools.h"

namespace heddle::cli {
namespace {

Result<std::filesystem::path> findInterpreter() {
  if (const std::string named = environmentValue("HEDDLE_PYTHON"); !named.empty()) {
    if (named.find('/') != std::string::npos && access(named.c_str(), X_OK) == 0) return std::filesystem::path(named);
    if (const auto found = compiler::findOnPath(named)) return *found;
    return Error{"HEDDLE_PYTHON is '" + named + "', which is no program"};
  }
  const std::filesystem::path beside = homeFolder() / "bin/python3";
  const bool isInEnvironment = access((homeFolder() / "pyvenv.cfg").c_str(), F_OK) == 0;
  if (isInEnvironment && environmentValue("VIRTUAL_ENV").empty() && access(beside.c_str(), X_OK) == 0) return beside;
  if (const auto found = compiler::findOnPath("python3")) return *found;
  return Error{"there is no python3 on PATH; install it, or name an interpreter in HEDDLE_PYTHON"};
}

}  // namespace

bool isPythonScript(const std::string& word) { return word.ends_with(".py"); }

Result<Program> findPythonFor(const ProgramRequest& request) {
  if (access(request.program.c_str(), R_OK) != 0) return Error{request.program + ": " + std::strerror(errno)};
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
  const std::string theirs = environmentValue("PYTHONPATH");
  const std::string ours = toolkitFolder() / "python/heddle/startup";
  setenv("PYTHONPATH", (theirs.empty() ? ours : ours + ":" + theirs).c_str(), 1);
}

}  // namespace heddle::cli
