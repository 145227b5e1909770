// `heddle env`: the settings that make shells, build tools and editors take heddle for the CUDA toolkit.
#include <fmt/format.h>

#include <algorithm>

#include "cli/command_line.h"
#include "cli/devices.h"
#include "cli/search_paths.h"
#include "os/this_process.h"
#include "support/installation.h"
#include "toolchain/cc/clang_flags.h"

namespace heddle::cli {
namespace {

/// An empty value removes the variable.
using Variables = std::map<std::string, std::string>;

/// The list with `folders` in front. They are not repeated, so applying it again changes nothing.
std::string withInFront(const std::string& list, Words folders) {
  for (const std::string& entry : splitList(list, ':')) {
    if (std::ranges::count(folders, entry) == 0) folders.push_back(entry);
  }
  return fmt::to_string(fmt::join(folders, ":"));
}

Result<Variables> toolkitVariables() {
  Variables variables = searchPathsWithoutForeignToolkit();
  for (const char* name : {"HEDDLE_DEVICE", "HEDDLE_MODEL", "HEDDLE_TIER", "HEDDLE_NUMERICS", "HEDDLE_CLOCK",
                           "HEDDLE_THREADS", "HEDDLE_DEVICES", "HEDDLE_VERBOSE", "HEDDLE_HOME"}) {
    if (const std::string value = os::variable(name); !value.empty() && value != "auto") variables[name] = value;
  }
  const std::string toolkit = toolkitFolder();
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"}) variables[name] = toolkit;
  variables["CUDACXX"] = toolkit + "/bin/nvcc";

  // Moving /usr/bin to the front would change what other commands mean.
  Words programs = {toolkit + "/bin"};
  const std::string ownFolder = homeFolder() / "bin";
  if (std::ranges::count(splitList(os::variable("PATH"), ':'), ownFolder) == 0) programs.push_back(ownFolder);
  variables["PATH"] = withInFront(os::variable("PATH"), programs);

  // For makefiles that call GCC themselves, with the folders in which NVIDIA's toolkit would be.
  const auto prepend = [&](const char* name, const Words& folders) {
    variables[name] = withInFront(variables.contains(name) ? variables[name] : os::variable(name), folders);
  };
  prepend("C_INCLUDE_PATH", {toolkit + "/include"});
  prepend("CPLUS_INCLUDE_PATH", {toolkit + "/include", toolkit + "/cccl"});
  prepend("LIBRARY_PATH", {toolkit + "/lib64", toolkit + "/lib64/stubs"});

  // With a GPU, the names libcuda.so.1 and libnvidia-ml.so.1 must stay NVIDIA's.
  const Result<DeviceTarget> target = chooseTarget();
  HEDDLE_TRY(target);
  if (target->isCpu) {
    prepend("LD_LIBRARY_PATH", {toolkit + "/lib64/cpu", toolkit + "/lib64"});
  } else {
    variables["LD_LIBRARY_PATH"] = withInFront(toolkit + "/lib64", splitList(os::variable("LD_LIBRARY_PATH"), ':'));
  }
  return variables;
}

/// In single quotes, with each quote inside spelt as `quote`.
std::string inQuotes(const std::string& text, std::string_view quote) {
  return fmt::format("'{}'", fmt::join(splitList(text, '\''), quote));
}

std::string assignment(const std::string& format, const std::string& name, const std::string& value) {
  if (format == "plain") return name + "=" + value;
  const std::string word = inQuotes(value, R"('\'')");
  if (format == "fish") return value.empty() ? "set -e " + name + ";" : "set -gx " + name + " " + word + ";";
  if (format == "csh") return value.empty() ? "unsetenv " + name + ";" : "setenv " + name + " " + word + ";";
  return value.empty() ? "unset " + name : "export " + name + "=" + word;
}

/// clangd reads a .cu file as `heddle cc` has clang read its host side, less the plugin, which clangd cannot load.
std::string clangdConfiguration() {
  const compiler::Architecture newest{90};
  compiler::Options options;
  options.architectures = {newest};
  compiler::Session session(options, compiler::Log::standardError(), {});
  const compiler::ClangFlags flags = compiler::hostFlags(session, newest);
  Words words(flags.language.begin() + 1, flags.language.end());
  compiler::append(words, flags.particular);
  std::string added;
  for (const std::string& word : words) {
    const bool isLeftOut = word.starts_with("-fplugin=") || word.starts_with("-std=");
    if (!isLeftOut) added += "    - " + inQuotes(word, "''") + "\n";
  }
  return fmt::format(
      "# Made by `heddle env --clangd`.\n"
      "If:\n"
      "  PathMatch: '.*\\.cuh?'\n"
      "CompileFlags:\n"
      "  Compiler: {}\n"
      "  # nvcc's options in compile_commands.json.\n"
      "  Remove: ['-x', '-arch*', '-code*', '-gencode*', '--generate-*', '--gpu-*', '-rdc*', '--relocatable-*',\n"
      "    '-Xcompiler*', '-Xptxas*', '-ccbin*', '-forward-unknown-*', '--expt-*', '--extended-lambda',\n"
      "    '--use_fast_math', '-lineinfo', '-G']\n"
      "  Add:\n{}"
      "Diagnostics:\n"
      "  Suppress: [drv_unknown_argument, drv_unknown_argument_with_suggestion]\n"
      "---\n"
      "CompileFlags:\n"
      "  Add: ['-isystem', {}, '-isystem', {}]\n",
      inQuotes(flags.language[0], "''"), added, inQuotes(toolkitFolder() / "include", "''"),
      inQuotes(toolkitFolder() / "cccl", "''"));
}

}  // namespace

ExitStatus envCommand(const Words& words) {
  CommandLine commandLine(
      "env [options]", "Print the settings that make heddle the CUDA toolkit.",
      "The variables put heddle's nvcc, nvidia-smi, compute-sanitizer, cuda-gdb, ncu, nsys and nvprof\n"
      "first on PATH, and lead CMake and makefiles to its headers and libraries.\n"
      "No file is changed.\n\n"
      "Examples:\n"
      "  eval \"$(heddle env)\"\n"
      "  heddle env --model a100 --format fish | source\n"
      "  heddle env --format plain >> \"$GITHUB_ENV\"\n"
      "  heddle env --clangd > .clangd");
  std::string format = "sh";
  bool forClangd = false;
  commandLine.addValue("--format", "{sh,fish,csh,plain}", format, "The shell's syntax, or plain NAME=VALUE lines");
  commandLine.addFlag("--clangd", forClangd, "Print a configuration for clangd instead");
  commandLine.addDeviceOptions();
  const Result<std::optional<Words>> rest = commandLine.parse(words);
  HEDDLE_TRY(rest);
  if (!*rest) return 0;
  if (!(*rest)->empty()) return Error{"`heddle env` does not take " + (*rest)->front()};
  if (format != "sh" && format != "fish" && format != "csh" && format != "plain") {
    return Error{"--format: '" + format + "' is not one of sh, fish, csh, plain"};
  }
  if (forClangd) {
    fmt::print("{}", clangdConfiguration());
    return 0;
  }
  const Result<Variables> variables = toolkitVariables();
  HEDDLE_TRY(variables);
  for (const auto& [name, value] : *variables) fmt::print("{}\n", assignment(format, name, value));
  return 0;
}

}  // namespace heddle::cli
