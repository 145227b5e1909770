// The PROGRAM of `heddle run` and its kin: from the command line to a running process.
#pragma once

#include <optional>

#include "cli/command_line.h"
#include "os/supervision.h"
#include "support/files.h"
#include "support/process.h"

namespace heddle::cli {

struct ProgramRequest {
  /// A source file or an executable.
  std::string program;
  /// For a source file: options of `heddle cc`, and further files.
  Words compilerArguments;
  Words arguments;
  /// Of --timeout.
  std::optional<std::chrono::duration<double>> timeout;
};

/// Parses `[options] PROGRAM [-- arguments]` with the command's own options and the device's. Gives nothing after
/// --help. `instead` is the target of an option that, if it is given, makes PROGRAM needless.
Result<std::optional<ProgramRequest>> parseProgramRequest(CommandLine& commandLine, const Words& words,
                                                          const std::string* instead = nullptr);

struct Program {
  /// The executable, and its arguments.
  Command command;
  /// What it should see as argv[0].
  std::string name;
  /// Holds the executable when the cache could not.
  std::optional<ScratchFolder> scratch;
};

/// Compiles a source file, or makes sure that an executable can run on the device. Sets in this process the variables
/// by which the program finds heddle's libraries. To have the CPU device, set HEDDLE_DEVICE first.
Result<Program> prepareProgram(const ProgramRequest& request);

/// The variables alone, for a program that is not known yet.
Status prepareEnvironment();

inline constexpr int kTimeoutStatus = 124;

/// Runs it within the request's time, past which its status is kTimeoutStatus. If this process is killed meanwhile, the
/// program's processes, its scratch folder and `folder` go too.
Result<os::SupervisedResult> runProgram(const Program& program, const ProgramRequest& request,
                                        const ScratchFolder* folder = nullptr);

/// Runs a command on this process's streams. Ctrl-C and a request to end go to the command, and this process outlives
/// it.
Result<ProcessResult> runInForeground(const Command& command);

}  // namespace heddle::cli
