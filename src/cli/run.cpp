#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "cli/program.h"

namespace heddle::cli {
namespace {

/// Becomes the program, so that its signals, its process id and its way of ending are its own.
Error becomeProgram(Program& program) {
  std::vector<char*> arguments;
  for (std::string& word : program.command) arguments.push_back(word.data());
  arguments.front() = program.name.data();
  arguments.push_back(nullptr);
  execvp(program.command[0].c_str(), arguments.data());
  return {"cannot start " + program.name + ": " + std::strerror(errno)};
}

}  // namespace

ExitStatus runCommand(const Words& words) {
  CommandLine commandLine("run [options] PROGRAM [-- arguments]", "Run a .cu file, a Python script or an executable.",
                          "With a .cu file, the options of `heddle cc` (-D, -I, -l, -O, -std ...) and further source\n"
                          "files go to the compiler. The result is cached.\n\n"
                          "Examples:\n"
                          "  heddle run vector_add.cu\n"
                          "  heddle run --model a100 -DN=1024 -lcublas gemm.cu -- --repeat 3\n"
                          "  heddle run numba_kernels.py\n"
                          "  heddle run ./a.out");
  const Result<std::optional<ProgramRequest>> request = parseProgramRequest(commandLine, words);
  HEDDLE_TRY(request);
  if (!*request) return 0;
  Result<Program> program = prepareProgram(**request);
  HEDDLE_TRY(program);
  if (!program->scratch) return becomeProgram(*program);
  const Result<ProcessResult> result = runInForeground(program->command);
  HEDDLE_TRY(result);
  return result->status;
}

}  // namespace heddle::cli
