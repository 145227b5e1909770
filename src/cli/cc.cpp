#include <fmt/core.h>

#include "cli/program.h"
#include "cli/search_paths.h"
#include "support/installation.h"
#include "toolchain/cc/compile.h"
#include "toolchain/cc/host_link.h"
#include "toolchain/cc/tools.h"

namespace heddle::cli {
namespace {

using compiler::Goal;

/// What a goal that compiles nothing prints.
std::optional<std::string> answerTo(Goal goal) {
  if (goal == Goal::Help) {
    return "Compile and link, with nvcc's arguments.\n\nUsage: heddle cc [options] FILE...\n\nOptions:\n" +
           compiler::optionsHelp() +
           "\nExamples:\n"
           "  heddle cc hello.cu -o hello\n"
           "  heddle cc -O3 -arch=sm_80 main.cu helper.cpp -lcublas -o main\n"
           "  heddle cc -ptx kernel.cu\n";
  }
  if (goal == Goal::Version) {
    return fmt::format(
        "heddle {0}, an open CUDA compiler that stands in for nvcc. Build tools look for these lines:\n"
        "nvcc: NVIDIA (R) Cuda compiler driver\n"
        "Cuda compilation tools, release {1}.{2}, V{1}.{2}.0\n",
        version(), compiler::kCudaMajor, compiler::kCudaMinor);
  }
  if (goal != Goal::ListRealArchitectures && goal != Goal::ListVirtualArchitectures) return std::nullopt;
  std::string list;
  for (const unsigned number : compiler::currentArchitectures()) {
    list += fmt::format("{}_{}\n", goal == Goal::ListRealArchitectures ? "sm" : "compute", number);
  }
  return list;
}

}  // namespace

ExitStatus ccCommand(const Words& words) {
  const Result<compiler::Options> options = compiler::parseOptions(words);
  HEDDLE_TRY(options);
  if (const std::optional<std::string> answer = answerTo(options->goal)) {
    fmt::print("{}", *answer);
    return 0;
  }
  forgetForeignToolkit();
  if (options->goal == Goal::HostCompilerQuery) {
    Command query = {compiler::hostCompiler(*options, compiler::Language::C)};
    compiler::append(query, options->hostFlags);
    HEDDLE_LET(answer, runInForeground(query));
    return answer.status;
  }
  const Result<compiler::Compiled> compiled = compiler::compile(*options, compiler::Log::standardError());
  HEDDLE_TRY(compiled);
  if (options->goal != Goal::Run || options->dryRun) return 0;
  Words run = {std::filesystem::path(".") / compiled->output, "--"};
  compiler::append(run, options->runArguments);
  return runCommand(run);
}

ExitStatus linkCommand(const Words& words) {
  forgetForeignToolkit();
  const Result<ProcessResult> result = runInForeground(compiler::linkerForBuildTools(words));
  HEDDLE_TRY(result);
  return result->status;
}

}  // namespace heddle::cli
