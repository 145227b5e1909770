#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "cli/executable.h"
#include "cli/tool.h"
#include "os/this_process.h"
#include "support/installation.h"
#include "support/process.h"
#include "toolchain/cc/tools.h"

namespace heddle::cli {
namespace {

struct DebugOptions {
  Words commands;
  bool batch = false;
  bool check = false;
};

/// gdb's options that take the next word, without their dashes.
constexpr std::string_view kGdbOptionsWithValues[] = {"ex",          "eval-command",
                                                      "iex",         "init-eval-command",
                                                      "x",           "command",
                                                      "ix",          "init-command",
                                                      "d",           "directory",
                                                      "cd",          "s",
                                                      "symbols",     "e",
                                                      "exec",        "se",
                                                      "tty",         "i",
                                                      "interpreter", "data-directory"};
constexpr std::string_view kRefusedGdbOptions[] = {"p", "pid", "c", "core"};

Command gdbWithCuda(const std::string& gdb) {
  Command command = {gdb, "--quiet"};
  // Before the user's .gdbinit of this folder, and before the program is read.
  for (const char* setup : {"set debuginfod enabled off",
                            "python import os, sys; sys.dont_write_bytecode = True; "
                            "sys.path.insert(0, os.environ['HEDDLE_HOME'] + '/lib/heddle/gdb')",
                            "python import heddle_debug; heddle_debug.install()"}) {
    command.insert(command.end(), {"-iex", setup});
  }
  // `step` stays out of the headers, as it does out of a library.
  for (const char* folder : {"/lib/heddle/include/*", "/lib/heddle/include/*/*", "/usr/include/c++/*/*"}) {
    command.insert(command.end(),
                   {"-iex", fmt::format("python gdb.execute('skip -gfile *{}', to_string=True)", folder)});
  }
  return command;
}

void setDebugVariables() {
  os::setVariable(findings::kDebugVariable, "1");
  os::setVariable("HEDDLE_TIER", "thread");
  os::setVariable("HEDDLE_THREADS", "1");
  os::setVariable("HEDDLE_CLOCK", "cpu");
}

Command gdbCommand(const std::string& gdb, const DebugOptions& options, const Command& program) {
  Command command = gdbWithCuda(gdb);
  if (options.batch) command.emplace_back("--batch");
  for (const std::string& each : options.commands) command.insert(command.end(), {"-ex", each});
  if (options.batch)
    command.insert(command.end(), {"-ex", "with confirm off -- quit $_isvoid($_exitcode) ? 0 : $_exitcode"});
  command.emplace_back("--args");
  command.insert(command.end(), program.begin(), program.end());
  return command;
}

Result<std::filesystem::path> findGdb() {
  const std::optional<std::filesystem::path> gdb = findOnPath("gdb");
  if (!gdb) return Error{"`heddle debug` needs gdb; install it, as with `sudo apt install gdb`"};
  const Result<ProcessResult> probe = runProcess({*gdb, "--batch", "--nx", "-ex", "python gdb.BreakpointLocation"});
  if (probe && probe->succeeded()) return *gdb;
  return Error{"`heddle debug` needs gdb 13 or later, with Python; " + gdb->string() + " is older or has none"};
}

}  // namespace

ExitStatus debugCommand(const Words& words) {
  DebugOptions options;
  CommandLine commandLine("debug [options] PROGRAM [-- arguments]", "Run a program in gdb, kernels included.",
                          "A .cu file is compiled with -g -G; build an executable with those yourself.\n"
                          "In gdb, `help cuda` tells how to choose a CUDA thread.\n\n"
                          "Examples:\n"
                          "  heddle debug vector_add.cu\n"
                          "  heddle debug --check --ex run transpose.cu\n"
                          "  heddle debug --batch --ex 'break add.cu:4' --ex run --ex 'print i' add.cu");
  commandLine.addRepeatable("--ex", "COMMAND", options.commands, "Give gdb this command first");
  commandLine.addFlag("--batch", options.batch, "Leave gdb after those commands");
  commandLine.addFlag("--check", options.check, "Stop where `heddle check` finds an error");
  Result<std::optional<ProgramRequest>> request = parseProgramRequest(commandLine, words);
  HEDDLE_TRY(request);
  if (!*request) return 0;
  if ((*request)->timeout) return Error{"`heddle debug` takes no --timeout; Ctrl-C stops the program at its line"};
  HEDDLE_TRY(chooseCpuFor("debug"));
  setDebugVariables();
  const Result<std::filesystem::path> gdb = findGdb();
  HEDDLE_TRY(gdb);

  ProgramRequest& wanted = **request;
  const Result<compiler::Language> language = compiler::languageOf(wanted.program, "");
  if (language && *language != compiler::Language::Linkable) {
    wanted.compilerArguments.insert(wanted.compilerArguments.begin(), {"-g", "-G", "-O0"});
  }
  const Result<Program> program = prepareProgram(wanted);
  HEDDLE_TRY(program);
  const Result<ScratchFolder> results = ScratchFolder::create();
  HEDDLE_TRY(results);
  if (options.check) {
    os::setVariable(findings::kToolVariable, "check");
    os::setVariable(findings::kResultsVariable, std::filesystem::absolute(results->path()));
  }
  HEDDLE_LET(run, os::supervise(gdbCommand(*gdb, options, program->command), {.folders = {results->path()}}));
  return run.ending.status;
}

ExitStatus cudaGdbCommand(const Words& words) {
  std::string program;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const size_t dashes = std::min(word.find_first_not_of('-'), word.size());
    const std::string name = word.substr(dashes, word.find('=') - dashes);
    if (dashes == 0 && !program.empty())
      return Error{"heddle's cuda-gdb takes no process or core file; for arguments, use --args"};
    if (dashes == 0) program = word;
    if (dashes != 0 && (std::ranges::count(kRefusedGdbOptions, name) != 0 || name.starts_with("cuda-")))
      return Error{"heddle's cuda-gdb does not serve " + word + "; it starts the program itself"};
    if (dashes != 0 && word.ends_with(name) && std::ranges::count(kGdbOptionsWithValues, name) != 0) ++at;
    if (dashes == 0 && std::ranges::count(words, "--args") + std::ranges::count(words, "-args") != 0) break;
  }
  HEDDLE_TRY(chooseCpuFor("debug"));
  setDebugVariables();
  HEDDLE_LET(gdb, findGdb());
  HEDDLE_TRY(prepareEnvironment());
  if (!program.empty()) HEDDLE_TRY(checkRunsOnCpu(program));
  fmt::print(
      stderr,
      "heddle {} stands in for cuda-gdb, on the CPU. `help cuda` lists its commands; variables need nvcc -g -G.\n",
      version());
  Command command = gdbWithCuda(gdb);
  command.insert(command.end(), {"-iex", "set prompt (cuda-gdb) "});
  compiler::append(command, words);
  return os::becomeProgram(command, gdb);
}

}  // namespace heddle::cli
