
#include "cli/program.h"

namespace heddle::cli {

ExitStatus runCommand(const Words& words) {
  CommandLine commandLine("run [options] PROGRAM [-- arguments]", "Run a .cu file, a Python script or an executable.",
                          "With a .cu file, the options of `heddle cc` (-D, -I, -l, -O, -std ...) and further source\n"
                          "files go to the compiler. The result is cached.\n\n"
                          "Examples:\n"
                          "  heddle run vector_add.cu\n"
                          "  heddle run --model a100 -DN=1024 -lcublas gemm.cu -- --repeat 3\n"
                          "  heddle run --clock gpu --timeout 60 transpose.cu\n"
                          "  heddle run numba_kernels.py\n"
                          "  heddle run ./a.out");
  const Result<std::optional<ProgramRequest>> request = parseProgramRequest(commandLine, words);
  HEDDLE_TRY(request);
  if (!*request) return 0;
  Result<Program> program = prepareProgram(**request);
  HEDDLE_TRY(program);
  // So that the program's signals, its process id and its way of ending are its own.
  if (!program->scratch && !(*request)->timeout) return os::becomeProgram(program->command, program->name);
  HEDDLE_LET(run, runProgram(*program, **request));
  return run.ending.status;
}

}  // namespace heddle::cli
