#include <fmt/core.h>

#include <cstdlib>

#include "cli/tool.h"
#include "os/this_process.h"
#include "support/process.h"
#include "toolchain/cc/tools.h"

namespace heddle::cli {
namespace {

struct DebugOptions {
  Words commands;
  bool batch = false;
  bool check = false;
};

Command gdbCommand(const std::string& gdb, const DebugOptions& options, const Command& program) {
  Command command = {gdb, "--quiet"};
  if (options.batch) command.emplace_back("--batch");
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
  HEDDLE_TRY(chooseCpuFor("debug"));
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
  os::setVariable(findings::kDebugVariable, "1");
  os::setVariable("HEDDLE_TIER", "thread");
  os::setVariable("HEDDLE_THREADS", "1");
  const Result<ProcessResult> ending = runInForeground(gdbCommand(*gdb, options, program->command));
  HEDDLE_TRY(ending);
  return ending->status;
}

}  // namespace heddle::cli
