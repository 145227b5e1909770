#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "cli/commands.h"
#include "os/this_process.h"
#include "support/installation.h"

namespace heddle::cli {
namespace {

constexpr int kOwnFailure = 2;

struct CommandRow {
  std::string_view name;
  ExitStatus (*run)(const Words& words);
  std::string_view summary;
};

constexpr std::array kCommands = {
    CommandRow{"run", runCommand, "Run a .cu file, a Python script or an executable"},
    CommandRow{"check", checkCommand, "Run a program, and find its memory errors, races and other bugs"},
    CommandRow{"profile", profileCommand, "Tell what slows a program on a GPU"},
    CommandRow{"trace", traceCommand, "Show a small launch thread by thread"},
    CommandRow{"debug", debugCommand, "Run a program in gdb, kernels included"},
    CommandRow{"grade", gradeCommand, "Give marks for the solution of a problem"},
    CommandRow{"cc", ccCommand, "Compile and link, with nvcc's arguments"},
    CommandRow{"info", infoCommand, "Describe the devices and the state of the installation"},
    CommandRow{"env", envCommand, "Print the settings that make heddle the CUDA toolkit"},
    CommandRow{"dump", dumpCommand, "List the device code in a program, and print its PTX"},
    CommandRow{"cache", cacheCommand, "Trim the cache, and list its folders"},
};

/// The stand-ins for NVIDIA's programs are links to this one.
constexpr std::array kStandIns = {
    CommandRow{"nvcc", ccCommand},
    CommandRow{"heddle-link", linkCommand},
    CommandRow{"ptxas", ptxasCommand},
    CommandRow{"nvidia-smi", smiCommand},
    CommandRow{"__nvcc_device_query", deviceQueryCommand},
    CommandRow{"compute-sanitizer", sanitizerCommand},
    CommandRow{"cuda-memcheck", sanitizerCommand},
    CommandRow{"cuda-gdb", cudaGdbCommand},
    CommandRow{"ncu", ncuCommand},
    CommandRow{"nsys", nsysCommand},
    CommandRow{"nvprof", nvprofCommand},
};

std::string overview() {
  std::string text = "heddle compiles CUDA programs, and runs them on a CPU or a GPU.\n\nUsage: heddle COMMAND ...\n\n";
  for (const CommandRow& command : kCommands) text += fmt::format("  {:<9}{}\n", command.name, command.summary);
  return text +
         "\n`heddle COMMAND --help` lists a command's options.\n\n"
         "Examples:\n"
         "  heddle run vector_add.cu\n"
         "  heddle cc vector_add.cu -o vector_add && ./vector_add\n";
}

ExitStatus dispatch(const std::string& calledAs, const Words& words) {
  for (const CommandRow& standIn : kStandIns) {
    if (calledAs.ends_with(standIn.name)) return standIn.run(words);
  }
  if (words.empty()) return Error{"no command was given\n\n" + overview()};
  if (words[0] == "help" && words.size() > 1) return dispatch(calledAs, {words[1], "--help"});
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    fmt::print("{}", overview());
    return 0;
  }
  if (words[0] == "--version" || words[0] == "-V") {
    fmt::print("heddle {}\n", version());
    return 0;
  }
  for (const CommandRow& command : kCommands) {
    if (command.name == words[0]) return command.run(Words(words.begin() + 1, words.end()));
  }
  if (words[0] == "nvidia-smi") return smiCommand(Words(words.begin() + 1, words.end()));
  if (words[0].ends_with(".cu")) return Error{"name a command before the file: heddle run " + words[0]};
  return Error{"there is no command '" + words[0] + "'; `heddle --help` lists them"};
}

/// Output that is lost is a failure, whichever command wrote it.
ExitStatus runToTheEnd(const std::string& calledAs, const Words& words) {
  try {
    HEDDLE_LET(status, dispatch(calledAs, words));
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) return Error{"cannot write to stdout"};
    return status;
  } catch (const std::system_error& problem) {
    return Error{problem.what()};
  }
}

}  // namespace
}  // namespace heddle::cli

int main(int count, char** arguments) {
  using namespace heddle::cli;
  // The driver is looked for there, and it must be this installation's whatever the variable named before.
  heddle::os::setVariable("HEDDLE_HOME", heddle::homeFolder());
  const ExitStatus status = runToTheEnd(arguments[0], Words(arguments + 1, arguments + count));
  if (status) return *status;
  std::fflush(stdout);
  fmt::print(stderr, "heddle: error: {}\n", status.error().message);
  return kOwnFailure;
}
